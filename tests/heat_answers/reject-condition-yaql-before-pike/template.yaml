heat_template_version: 2017-02-24
conditions: {c: {yaql: {expression: 'true'}}}
outputs: {o: {value: {if: [c, a, b]}}}
