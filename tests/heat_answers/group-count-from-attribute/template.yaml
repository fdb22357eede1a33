heat_template_version: 2021-04-16
resources:
  n: {type: OS::Heat::Value, properties: {value: 2}}
  g: {type: OS::Heat::ResourceGroup, properties: {count: {get_attr: [n, value]}, resource_def: {type: OS::Heat::Value, properties: {value: '%index%'}}}}
outputs:
  o: {value: {get_attr: [g, value]}}
