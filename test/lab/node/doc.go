// Package node gives the lab's clusters a real scheduler, kubelet and containerd each, so that Pods run.
//
// It needs Linux, root, a lab started with RealNodes, and a process that Isolate has started. Nothing can be pulled,
// and there is no DNS or kube-proxy: Pods reach their API server, and that reaches the Pods behind a webhook's Service.
package node
