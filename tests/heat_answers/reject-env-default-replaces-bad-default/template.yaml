heat_template_version: 2021-04-16
parameters: {p: {type: number, default: 0, constraints: [{range: {min: 1}}]}}
outputs: {o: {value: {get_param: p}}}
