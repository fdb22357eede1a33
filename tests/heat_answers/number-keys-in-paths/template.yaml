heat_template_version: wallaby
parameters:
  j: {type: json, default: {80: http}}
resources:
  v: {type: OS::Heat::Value, properties: {value: {a: [1, 2], 5: x}}}
outputs:
  o0: {value: {get_attr: [v, value, 5]}}
  o1: {value: {get_attr: [v, value, '5']}}
  o2: {value: {get_param: [j, 80]}}
  o3: {value: {get_param: [j, '80']}}
