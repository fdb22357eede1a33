heat_template_version: 2021-04-16
parameters: {p: {type: json, default: {l: [a, b], '1': one, n: null}}}
outputs:
  a:
    value: {get_param: [p, l, -1]}
  b:
    value: {get_param: [p, 1]}
  c:
    value: {get_param: [p, n]}
  d:
    value: {get_param: [p, l, true]}
  e:
    value: {get_param: [p, l, 1.0]}
  f:
    value: {get_param: [p]}
  g:
    value: {get_param: [p, n, x]}
