heat_template_version: 2021-04-16
outputs:
  a:
    value: {list_concat: [[a], null, [[b]]]}
  b:
    value: {list_concat: [a]}
  c:
    value: {list_concat: a}
  d:
    value: {list_concat_unique: [[1, true, 1.0, {a: 1}, {a: 1}, '1']]}
  e:
    value: {contains: [b, abc]}
  f:
    value: {contains: [a, {a: 1}]}
  g:
    value: {contains: [a, null]}
  h:
    value: {list_join: [',', '', null, 0, [a, null]]}
  i:
    value: {list_join: [1, [a]]}
  j:
    value: {list_join: [',', [true]]}
  k:
    value: {list_join: [',', [[é]]]}
  l:
    value: {list_concat: {list_concat: [[[a]], [[b]]]}}
  m:
    value: {list_concat: [[a], {if: [false, [b]]}]}
