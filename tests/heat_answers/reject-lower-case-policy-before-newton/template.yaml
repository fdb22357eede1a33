heat_template_version: 2016-04-08
resources: {r: {type: OS::Heat::None, deletion_policy: retain}}
