heat_template_version: 2021-04-16
parameters: {p: {type: string, constraints: [{custom_constraint: net_cidr}]}}
outputs: {o: {value: {get_param: p}}}
