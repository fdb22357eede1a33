heat_template_version: 2021-04-16
parameters: {p: {type: boolean}}
conditions: {c: {get_param: p}}
resources: {r: {type: OS::Heat::Value, condition: c, properties: {value: made}}}
outputs: {o: {value: {if: [c, {get_attr: [r, value]}, skipped]}}}
