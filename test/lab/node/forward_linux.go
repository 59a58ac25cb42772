package node

import (
	"context"
	"io"
	"net"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// serveAPI does kube-proxy's job for the Service kubernetes, until the process ends. Its address is also the Node's.
func (n *Node) serveAPI(ctx context.Context) error {
	var service corev1.Service
	if err := n.cluster.Client.Get(ctx, client.ObjectKey{Namespace: metav1.NamespaceDefault, Name: "kubernetes"}, &service); err != nil {
		return err
	}
	n.address = service.Spec.ClusterIP
	if err := command("ip", "address", "add", n.address+"/32", "dev", "lo"); err != nil {
		return err
	}
	listener, err := net.Listen("tcp", net.JoinHostPort(n.address, "443"))
	if err != nil {
		return err
	}
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go forward(conn, strings.TrimPrefix(n.cluster.Config.Host, "https://"))
		}
	}()
	return nil
}

// forward reports no error: the Pod sees its connection close.
func forward(pod net.Conn, address string) {
	defer pod.Close()
	server, err := net.Dial("tcp", address)
	if err != nil {
		return
	}
	go func() {
		defer server.Close()
		_, _ = io.Copy(server, pod)
	}()
	_, _ = io.Copy(pod, server)
}
