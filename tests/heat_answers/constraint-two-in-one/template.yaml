heat_template_version: wallaby
parameters:
  l: {type: string, default: a, constraints: [{allowed_pattern: b, length: {min: 1}}]}
outputs:
  o0: {value: 1}
