heat_template_version: 2021-04-16
outputs:
  a:
    value: {str_replace: {template: ab, params: {}}}
  b:
    value: {str_replace: {template: ab, params: {'': x}}}
  c:
    value: {str_replace: {template: 5, params: {a: x}}}
  d:
    value: {str_replace: {template: abab, params: {a: b, b: a}, extra: 1}}
  e:
    value: {str_replace_vstrict: {template: ab, params: {a: 0, b: false}}}
  f:
    value: {str_replace_vstrict: {template: a, params: {a: []}}}
  g:
    value: {str_replace: {template: a1, params: {1: x}}}
  h:
    value: {str_replace: {template: abc, params: {bc: 1, ab: 2}}}
  i:
    value: {digest: [SHA1, é]}
  j:
    value: {digest: [md5, ☃]}
  k:
    value: {digest: [nope, a]}
  l:
    value: {digest: [md5, 1]}
  m:
    value: {digest: [sha3_256, a]}
