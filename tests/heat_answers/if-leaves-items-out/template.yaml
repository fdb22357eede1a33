heat_template_version: 2021-04-16
outputs:
  a:
    value: [a, {if: [false, b]}]
  b:
    value: {k: {if: [false, b]}, l: 1}
  c:
    value: {if: [false, b]}
  d:
    value: [{if: [true, {if: [false, b]}]}]
  e:
    value: {list_join: [',', [a, {if: [false, b]}]]}
  f:
    value: {str_replace: {template: ab, params: {a: {if: [false, x]}}}}
  g:
    value: {if: [null, a, b]}
