heat_template_version: 2021-04-16
outputs:
  a: {value: 1}
  OS::stack_id: {value: mine}
