heat_template_version: 2021-04-16
parameters: {p: {type: json, default: ''}}
outputs: {o: {value: {get_param: p}}}
