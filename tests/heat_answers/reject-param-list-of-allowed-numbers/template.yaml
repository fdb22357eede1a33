heat_template_version: 2021-04-16
parameters: {p: {type: comma_delimited_list, constraints: [{allowed_values: [1, 2]}]}}
outputs: {o: {value: {get_param: p}}}
