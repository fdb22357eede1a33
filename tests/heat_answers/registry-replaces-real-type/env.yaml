resource_registry: {OS::Heat::Value: OS::Heat::None}
