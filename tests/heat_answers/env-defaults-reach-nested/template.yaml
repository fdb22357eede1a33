heat_template_version: 2021-04-16
parameters: {value: {type: string}}
resources: {c: {type: a.yaml}}
outputs: {o: {value: [{get_param: value}, {get_attr: [c, value]}]}}
