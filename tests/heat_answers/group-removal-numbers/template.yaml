heat_template_version: wallaby
resources:
  g: {type: OS::Heat::ResourceGroup, properties: {count: 2, removal_policies: [{resource_list: [0]}], resource_def: {type: OS::Heat::Value, properties: {value: '%index%'}}}}
outputs:
  o0: {value: {get_attr: [g, value]}}
