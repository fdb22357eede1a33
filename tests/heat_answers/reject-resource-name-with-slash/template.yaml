heat_template_version: 2021-04-16
resources: {a/b: {type: OS::Heat::None}}
