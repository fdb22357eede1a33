heat_template_version: 2021-04-16
outputs:
  a:
    value: {map_merge: []}
  b:
    value: {map_merge: [{a: {b: 1}}, null, {a: {c: 2}}]}
  c:
    value: {map_merge: [[a]]}
  d:
    value: {map_merge: {a: 1}}
  e:
    value: {map_replace: [{a: 1, b: 2}, {keys: {a: b}}]}
  f:
    value: {map_replace: [{a: 1, b: 2}, {keys: {a: c, b: c}}]}
  g:
    value: {map_replace: [{a: [1], b: x}, {keys: {a: 5, b: null}, values: {x: null}}]}
  h:
    value: {map_replace: [null, null]}
  i:
    value: {map_replace: [{a: 1}, {other: {}}]}
