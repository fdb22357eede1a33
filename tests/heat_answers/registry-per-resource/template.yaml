heat_template_version: 2021-04-16
resources:
  r0: {type: My::T, properties: {value: x}}
  r1: {type: My::T, properties: {value: x}}
outputs:
  r0: {value: {get_attr: [r0, value]}}
  r1: {value: {get_attr: [r1, value]}}
  inner: {value: {get_attr: [r0, value]}}
