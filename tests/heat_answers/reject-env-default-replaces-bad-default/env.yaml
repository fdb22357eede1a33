parameter_defaults: {p: 3}
