parameters: {ghost: 1}
