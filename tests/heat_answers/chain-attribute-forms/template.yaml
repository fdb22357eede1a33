heat_template_version: 2021-04-16
resources:
  c: {type: OS::Heat::ResourceChain, properties: {resources: [OS::Heat::Value], resource_properties: {value: [a]}}}
  e: {type: OS::Heat::ResourceChain, properties: {resources: []}}
outputs:
  a: {value: {get_attr: [c, value, 0]}}
  e: {value: {get_attr: [e, refs]}}
