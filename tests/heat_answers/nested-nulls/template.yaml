heat_template_version: wallaby
resources:
  k: {type: kid.yaml, properties: {p: null, l: null, j: null, n: null, b: null}}
outputs:
  o0: {value: {get_attr: [k, o0]}}
