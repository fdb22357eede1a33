heat_template_version: 2021-04-16
resources:
  g: {type: OS::Heat::ResourceGroup, properties: {count: null, resource_def: {type: OS::Heat::Value, properties: {value: 1}}}}
outputs:
  o: {value: {get_attr: [g, value]}}
