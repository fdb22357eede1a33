heat_template_version: 2021-04-16
conditions: {c: {get_resource: a}}
outputs: {o: {value: 1}}
