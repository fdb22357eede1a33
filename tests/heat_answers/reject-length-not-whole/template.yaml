heat_template_version: 2021-04-16
parameters: {p: {type: string, default: ab, constraints: [{length: {min: 1.5}}]}}
outputs: {o: {value: {get_param: p}}}
