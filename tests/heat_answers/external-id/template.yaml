heat_template_version: 2021-04-16
resources: {r: {type: OS::Heat::None, external_id: abc}}
outputs: {o: {value: {get_resource: r}}}
