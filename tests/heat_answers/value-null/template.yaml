heat_template_version: 2021-04-16
resources: {v: {type: OS::Heat::Value, properties: {value: null}}}
outputs: {o: {value: {get_attr: [v, value, a]}}}
