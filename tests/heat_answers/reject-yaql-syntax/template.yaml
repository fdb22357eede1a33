heat_template_version: 2021-04-16
outputs:
  a:
    value: {yaql: {expression: "1 +", data: {}}}
