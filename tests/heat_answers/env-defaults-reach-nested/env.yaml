parameters: {value: top}
parameter_defaults: {value: all, stray: 1}
