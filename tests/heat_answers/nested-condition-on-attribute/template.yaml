heat_template_version: 2021-04-16
resources:
  v: {type: OS::Heat::Value, properties: {value: true}}
  c: {type: child.yaml, properties: {p: {get_attr: [v, value]}}}
outputs: {o: {value: {get_attr: [c, o]}}}
