heat_template_version: 2021-04-16
parameters: {p: {type: boolean}}
outputs: {o: {value: {get_param: p}}}
