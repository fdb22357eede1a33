heat_template_version: 2021-04-16
resources:
  g: {type: OS::Heat::ResourceGroup, properties: {count: 2, resource_def: {type: OS::Heat::Value, properties: {value: {'k%index%': 'v%index%', l: [a, b]}}}}}
outputs:
  a:
    value: {get_attr: [g, resource.1.value, l, 0]}
  b:
    value: {get_attr: [g, resource.1, value]}
  c:
    value: {get_attr: [g, attributes, value, l, 1]}
  d:
    value: {get_attr: [g, value, nope]}
  e:
    value: {yaql: {expression: "$.data.keys().orderBy($)", data: {get_attr: [g, refs_map]}}}
  f:
    value: {get_attr: [g, refs, 9]}
  g:
    value: {get_attr: [g, resource.9]}
  h:
    value: {get_attr: [g, attributes]}
  i:
    value: {get_attr: [g, show]}
