heat_template_version: 2021-04-16
outputs:
  bad: {value: {str_split: [',', a, 3]}}
  OS::stack_id: {value: mine}
