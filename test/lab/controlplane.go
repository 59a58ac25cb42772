package lab

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const probeTimeout = 5 * time.Second

func (l *Lab) startEtcd(ctx context.Context) error {
	data, err := l.tempDir("berth-lab-etcd-")
	if err != nil {
		return err
	}
	return onFreePort(func(port int) error {
		peerPort, err := freePort()
		if err != nil {
			return err
		}
		name, peerURL := rand.Text(), "http://"+address(peerPort)
		l.etcdURL = "http://" + address(port)
		ready := answers(&http.Client{Timeout: probeTimeout}, http.MethodPost, l.etcdURL+"/v3/cluster/member/list", name)
		_, err = l.serve(ctx, "etcd", ready, "etcd",
			"--name="+name, "--data-dir="+filepath.Join(data, name),
			"--listen-client-urls="+l.etcdURL, "--advertise-client-urls="+l.etcdURL,
			"--listen-peer-urls="+peerURL, "--initial-advertise-peer-urls="+peerURL, "--initial-cluster="+name+"="+peerURL,
			"--unsafe-no-fsync", "--quota-backend-bytes=8000000000")
		return err
	})
}

func (c *Cluster) startAPIServer(ctx context.Context) error {
	keys := c.lab.keys
	probe, err := rest.HTTPClientFor(c.Config)
	if err != nil {
		return err
	}
	probe.Timeout = probeTimeout
	c.apiServer, err = c.lab.serve(ctx, c.name+"-apiserver", answers(probe, http.MethodGet, c.Config.Host+"/readyz", "ok"),
		"kube-apiserver",
		"--etcd-servers="+c.lab.etcdURL, "--etcd-prefix=/"+c.name,
		"--bind-address="+loopback, "--advertise-address="+loopback, "--secure-port="+strconv.Itoa(c.port),
		"--endpoint-reconciler-type=none",
		// With no kube-proxy, a webhook in a real Pod is reached by its endpoints.
		"--service-cluster-ip-range="+c.serviceRange(), "--enable-aggregator-routing="+strconv.FormatBool(c.lab.options.RealNodes),
		"--tls-cert-file="+keys.certFile, "--tls-private-key-file="+keys.keyFile, "--client-ca-file="+keys.caFile,
		"--token-auth-file="+keys.tokenFile, "--authorization-mode=RBAC",
		"--service-account-key-file="+keys.certFile, "--service-account-signing-key-file="+keys.keyFile,
		"--service-account-issuer=https://"+c.name+".invalid",
		// No node controller runs to lift the not-ready taint, which would keep DaemonSets off the Node.
		"--disable-admission-plugins=TaintNodesByCondition",
		"--allow-privileged", "--profiling=false")
	return err
}

// RestartAPIServer kills the API server and returns when a new one is ready at the same address.
func (c *Cluster) RestartAPIServer(ctx context.Context) error {
	c.apiServer.Kill()
	return c.startAPIServer(ctx)
}

// startControllers must follow the CRDs: the garbage collector looks for new kinds only every 30 seconds.
func (c *Cluster) startControllers(ctx context.Context, controllers ...string) error {
	_, err := c.lab.serve(ctx, c.name+"-controller-manager", c.collectsGarbage(), "kube-controller-manager",
		"--kubeconfig="+c.Kubeconfig, "--leader-elect=false", "--secure-port=0",
		"--controllers="+strings.Join(controllers, ","),
		"--kube-api-qps=1000", "--kube-api-burst=2000",
		"--cluster-signing-cert-file="+c.lab.keys.caFile, "--cluster-signing-key-file="+c.lab.keys.caKeyFile,
		"--service-account-private-key-file="+c.lab.keys.keyFile, "--root-ca-file="+c.lab.keys.caFile)
	return err
}

// collectsGarbage returns a check that plants an object whose owner does not exist, and passes once it is gone.
func (c *Cluster) collectsGarbage() func(context.Context) error {
	garbage := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{
		Namespace: metav1.NamespaceSystem, Name: "lab-garbage",
		OwnerReferences: []metav1.OwnerReference{{APIVersion: "v1", Kind: "ConfigMap", Name: "absent", UID: "absent"}},
	}}
	return func(ctx context.Context) error {
		if garbage.UID == "" {
			if err := c.Client.Create(ctx, garbage); err != nil {
				return fmt.Errorf("plant garbage: %w", err)
			}
		}
		err := c.Client.Get(ctx, client.ObjectKeyFromObject(garbage), &corev1.ConfigMap{})
		if apierrors.IsNotFound(err) {
			return nil
		}
		return errors.Join(errors.New("the garbage collector is not at work yet"), err)
	}
}
