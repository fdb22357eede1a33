heat_template_version: 2021-04-16
parameter_groups: [{parameters: p}]
parameters: {p: {type: string, default: a}}
