image: docker.io/library/busybox:1.37
region: ""
