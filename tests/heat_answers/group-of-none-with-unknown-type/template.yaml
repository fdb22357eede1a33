heat_template_version: 2021-04-16
resources:
  g: {type: OS::Heat::ResourceGroup, properties: {count: 0, resource_def: {type: No::Such::Type}}}
