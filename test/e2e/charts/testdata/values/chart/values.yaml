level: debug
cluster: ""
banner: none
batch: 1
token: ""
labels: {}
outputs: []
