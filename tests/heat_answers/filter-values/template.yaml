heat_template_version: 2021-04-16
outputs:
  a:
    value: {filter: [[1, a], [1, 1.0, true, '1', a, [a]]]}
  b:
    value: {filter: [null, [a]]}
  c:
    value: {filter: [[a], null]}
  d:
    value: {filter: [[a], '']}
  e:
    value: {filter: [a, [a]]}
  f:
    value: {filter: [[a], abc]}
  g:
    value: {filter: [[{k: [1]}, null], [{k: [1]}, {k: 2}, null]]}
