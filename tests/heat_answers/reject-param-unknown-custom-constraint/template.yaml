heat_template_version: 2021-04-16
parameters: {p: {type: string, default: a, constraints: [{custom_constraint: nope}]}}
outputs: {o: {value: {get_param: p}}}
