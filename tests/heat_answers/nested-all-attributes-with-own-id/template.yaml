heat_template_version: 2021-04-16
resources: {c: {type: child.yaml}}
outputs:
  all: {value: {get_attr: [c]}}
