heat_template_version: 2021-04-16
conditions: {c: text}
outputs: {o: {value: 1}}
