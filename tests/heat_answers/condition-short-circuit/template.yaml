heat_template_version: 2021-04-16
conditions: {c: {or: [true, ghost]}}
outputs: {o: {value: {if: [c, a, b]}}}
