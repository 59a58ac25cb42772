cluster: any
