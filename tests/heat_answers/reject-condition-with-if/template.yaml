heat_template_version: 2021-04-16
conditions: {c: {equals: [{if: [true, 1, 2]}, 1]}}
outputs: {o: {value: {if: [c, a, b]}}}
