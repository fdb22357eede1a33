resource_registry:
  My::*: OS::Heat::*
  My::None: a.yaml
  Any::*: OS::Heat::Value
  Two::Steps: One::Step
  One::Step: a.yaml
