heat_template_version: 2021-04-16
parameters: {p: {type: string, default: nay}}
conditions: {nay: false}
outputs: {o: {value: {if: [{get_param: p}, a, b]}}, n: {value: {if: [{not: {get_param: p}}, a, b]}}}
