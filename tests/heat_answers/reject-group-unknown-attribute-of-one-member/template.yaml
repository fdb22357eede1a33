heat_template_version: 2021-04-16
resources:
  g: {type: OS::Heat::ResourceGroup, properties: {resource_def: {type: OS::Heat::Value, properties: {value: x}}}}
outputs: {o: {value: {get_attr: [g, resource.0.ghost]}}}
