heat_template_version: 2021-04-16
resources:
  r0: {type: OS::Heat::Value, properties: {value: x}}
outputs:
  r0: {value: {get_attr: [r0, value]}}
