heat_template_version: 2021-04-16
resources:
  skipped: {type: OS::Heat::Value, condition: false, properties: {value: 1}}
outputs:
  a:
    value: {get_attr: [skipped, value]}
