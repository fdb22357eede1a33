heat_template_version: 2021-04-16
outputs: {o: {value: {if: [true, a, {if: [{and: [true]}, b, c]}]}}}
