heat_template_version: 2021-04-16
parameters: {p: {type: string, default: ghost}}
resources: {v: {type: OS::Heat::Value, properties: {value: 1}}}
outputs: {o: {value: {get_attr: [v, {get_param: p}]}}}
