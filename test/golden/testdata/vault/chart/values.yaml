schema: "0"
volume: false
