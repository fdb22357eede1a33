heat_template_version: 2021-04-16
parameters: {p: {type: number, default: true}}
outputs: {o: {value: {get_param: p}}}
