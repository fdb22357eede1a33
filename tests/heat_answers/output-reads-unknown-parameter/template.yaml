heat_template_version: 2021-04-16
outputs:
  a:
    value: {get_param: ghost}
  b:
    value: {get_param: []}
  c:
    value: {get_param: OS::region}
  d:
    value: {resource_facade: metadata}
