heat_template_version: 2021-04-16
outputs:
  a:
    value: {yaql: {expression: "range(150).sum()"}}
