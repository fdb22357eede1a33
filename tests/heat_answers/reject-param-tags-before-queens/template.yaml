heat_template_version: 2017-09-01
parameters: {p: {type: string, default: a, tags: [a]}}
