resource_registry:
  My::T: a.yaml
  resources:
    r1: {My::T: b.yaml}
    'r*': {My::T: b.yaml}
