heat_template_version: 2021-04-16
parameters: {p: {type: string, default: a, constraints: [{allowed_values: []}]}}
