heat_template_version: 2021-04-16
parameters: {p: {type: number, constraints: [{range: {min: 1}}]}}
