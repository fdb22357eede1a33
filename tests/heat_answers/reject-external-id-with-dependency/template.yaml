heat_template_version: 2021-04-16
resources: {a: {type: OS::Heat::None}, r: {type: OS::Heat::None, external_id: abc, depends_on: a}}
