heat_template_version: 2021-04-16
resources: {c: {type: a.yaml, properties: {ghost: 1}}}
