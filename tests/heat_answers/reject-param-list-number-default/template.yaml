heat_template_version: 2021-04-16
parameters: {p: {type: comma_delimited_list, default: 5}}
outputs: {o: {value: {get_param: p}}}
