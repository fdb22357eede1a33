heat_template_version: 2021-04-16
resources:
  a: {type: OS::Heat::Value, properties: {type: string, value: 5}}
  b: {type: OS::Heat::Value, properties: {type: number, value: '1.5'}}
  c: {type: OS::Heat::Value, properties: {type: boolean, value: 'TRUE'}}
  d: {type: OS::Heat::Value, properties: {type: string, value: null}}
  e: {type: OS::Heat::Value, properties: {type: json, value: null}}
outputs: {o: {value: [{get_attr: [a, value]}, {get_attr: [b, value]}, {get_attr: [c, value]}, {get_attr: [d, value]}, {get_attr: [e, value]}]}}
