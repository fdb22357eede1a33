heat_template_version: 2021-04-16
outputs:
  a:
    value: {repeat: {for_each: {X: [a, b], Y: [c, d]}, template: X-Y, permutations: false}}
  b:
    value: {repeat: {for_each: {X: [a, b], Y: [c]}, template: XY, permutations: false}}
  c:
    value: {repeat: {for_each: {X: [1]}, template: X}}
  d:
    value: {repeat: {for_each: {X: [1]}, template: 5}}
  e:
    value: {repeat: {for_each: {X: null}, template: X}}
  f:
    value: {repeat: {for_each: {X: {a: 1}}, template: X, permutations: false}}
  g:
    value: {repeat: {for_each: {}, template: X}}
  h:
    value: {repeat: {for_each: {X: [Y], Y: [z]}, template: {X: [X, Y]}}}
  i:
    value: {repeat: {for_each: {X: ab}, template: X}}
  j:
    value: {repeat: {for_each: {X: [a], Y: null}, template: X, permutations: false}}
