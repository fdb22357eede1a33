heat_template_version: 2021-04-16
resources: {r: {type: OS::Heat::Value, properties: {value: 1}, deletion_policy: Snapshot}}
