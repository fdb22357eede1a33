heat_template_version: 2021-04-16
resources:
  g: {type: OS::Heat::ResourceGroup, properties: {count: 2, resource_def: {type: OS::Heat::Value, properties: {value: {'k%index%': 'v%index%', l: [a, b]}}}}}
outputs:
  a:
    value: {get_attr: [g, colour]}
