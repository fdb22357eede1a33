heat_template_version: 2021-04-16
resources:
  a: {type: OS::Heat::Value, properties: {value: 1}}
outputs:
  a:
    value: {get_attr: [a, show]}
