heat_template_version: 2021-04-16
resources:
  r0: {type: My::Value, properties: {value: x}}
  r1: {type: My::None, properties: {value: x}}
  r2: {type: Any::Thing, properties: {value: x}}
  r3: {type: Two::Steps, properties: {value: x}}
outputs:
  r0: {value: {get_attr: [r0, value]}}
  r1: {value: {get_attr: [r1, value]}}
  r2: {value: {get_attr: [r2, value]}}
  r3: {value: {get_attr: [r3, value]}}
