heat_template_version: 2021-04-16
outputs:
  a:
    value: {yaql: {expression: "regex('A+', ignoreCase => true).replace('caat', '<\\\\g<0>>')", data: {}}}
  b:
    value: {yaql: {expression: "'a1b22'.split(regex('\\\\d+'))", data: {}}}
  c:
    value: {yaql: {expression: "'abc' =~ 'b' and 'abc' !~ 'z' and 'abc'.matches('c$')", data: {}}}
  d:
    value: {yaql: {expression: "regex('(a)(.)').searchAll('abac', $3.value)", data: {}}}
  e:
    value: {yaql: {expression: "[1, 2].join('-') + '+'.join([3, 4])", data: {}}}
  f:
    value: {yaql: {expression: "'aa'.replace('a', 'b', 1) + 'ab'.replace({a => 1})", data: {}}}
  g:
    value: {yaql: {expression: "[pow(2, 10), pow(2, 10, 7), shiftBitsLeft(1, 3), round(2.567, 2), 7 / 2]", data: {}}}
  h:
    value: {yaql: {expression: "dict(1 => 2)", data: {}}}
  i:
    value: {yaql: {expression: "$.data.nope", data: {}}}
  j:
    value: {yaql: {expression: "str([1, a])", data: {}}}
  k:
    value: {yaql: {expression: "set(1)", data: {}}}
  l:
    value: {yaql: {expression: "datetime(2020, 1, 2)", data: {}}}
  m:
    value: {yaql: {expression: "$.data.groupBy($.k, $.v)", data: [{k: a, v: 1}, {k: a, v: 2}]}}
  n:
    value: {yaql: {expression: "regex('a').replaceBy('aba', $.value.toUpper())", data: {}}}
  o:
    value: {yaql: {expression: "let(x => 2) -> range($x).select($ * 2)", data: {}}}
  p:
    value: {yaql: {expression: "$.data", data: null}}
  q:
    value: {yaql: {expression: "isRegex(regex('a'))", data: {}}}
  r:
    value: {yaql: {expression: "'{0}'.format(1)", data: {}}}
  s:
    value: {yaql: {expression: "round(number => 2.55, ndigits => 1)", data: {}}}
  t:
    value: {yaql: {expression: "[1].join(separator => ',')", data: {}}}
