heat_template_version: 2021-04-16
outputs: {o: {value: {if: [{equals: [{get_param: ghost}, 1]}, a, b]}}}
