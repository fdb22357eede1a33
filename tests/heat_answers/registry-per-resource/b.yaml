heat_template_version: 2021-04-16
parameters: {value: {type: string, default: none}}
outputs: {value: {value: {list_join: ['-', [b, {get_param: value}]]}}}
