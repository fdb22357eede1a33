heat_template_version: 2021-04-16
resources: {g: {type: OS::Heat::ResourceGroup, properties: {resource_def: {type: OS::Heat::None, condition: true}}}}
