heat_template_version: 2021-04-16
resources:
  g: {type: OS::Heat::ResourceGroup, properties: {count: '1', resource_def: {type: child.yaml, properties: {p: null}, metadata: {m: '%index%'}}}}
outputs:
  o: {value: {get_attr: [g, o]}}
