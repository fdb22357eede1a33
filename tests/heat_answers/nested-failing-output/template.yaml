heat_template_version: 2021-04-16
resources: {c: {type: child.yaml}}
outputs:
  bad: {value: {get_attr: [c, bad]}}
  id: {value: {get_resource: c}}
  gone: {value: {get_attr: [c, resource.ghost]}}
