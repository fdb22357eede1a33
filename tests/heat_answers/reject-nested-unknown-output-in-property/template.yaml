heat_template_version: 2021-04-16
resources:
  c: {type: a.yaml}
  v: {type: OS::Heat::Value, properties: {value: {get_attr: [c, ghost]}}}
