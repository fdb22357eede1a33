heat_template_version: 2021-04-16
parameters: {p: {type: number, default: 1, constraints: [{range: {}}]}}
