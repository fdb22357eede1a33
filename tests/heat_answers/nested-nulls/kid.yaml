heat_template_version: wallaby
parameters:
  p: {type: string, default: d}
  l: {type: comma_delimited_list, default: []}
  j: {type: json, default: {}}
  n: {type: number, default: 1}
  b: {type: boolean, default: false}
outputs:
  o0: {value: [{get_param: p}, {get_param: l}, {get_param: j}, {get_param: n}, {get_param: b}]}
