heat_template_version: 2021-04-16
outputs: {o: {value: 1, colour: red}}
