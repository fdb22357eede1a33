heat_template_version: 2021-04-16
resources: {r: {type: OS::Heat::None, depends_on: ghost}}
