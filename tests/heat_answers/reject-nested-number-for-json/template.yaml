heat_template_version: 2021-04-16
resources: {c: {type: child.yaml, properties: {p: 5}}}
outputs: {o: {value: {get_attr: [c, o]}}}
