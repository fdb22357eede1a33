heat_template_version: 2021-04-16
resources: {c: {type: a.yaml, properties: {P: 2}}}
outputs: {o: {value: {get_attr: [c, O]}}}
