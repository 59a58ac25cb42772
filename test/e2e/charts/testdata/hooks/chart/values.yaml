schema: 1
