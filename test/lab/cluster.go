package lab

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/discovery"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	clientcmdv1 "k8s.io/client-go/tools/clientcmd/api/v1"
	"k8s.io/utils/ptr"
	addonv1alpha1 "open-cluster-management.io/api/addon/v1alpha1"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"
	clusterv1beta2 "open-cluster-management.io/api/cluster/v1beta2"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const tokenSeconds = 30 * 24 * 60 * 60

// Cluster is one of the lab's Kubernetes clusters, as its administrator sees it.
type Cluster struct {
	// Kubeconfig is the path of a JSON kubeconfig with a bearer token and a certificate-authority file.
	Kubeconfig string
	// Config has no client-side rate limit.
	Config *rest.Config
	// Client is uncached and knows Kubernetes' kinds, CRDs, and OCM's addon, cluster and work kinds.
	Client client.WithWatch

	lab       *Lab
	name      string
	port      int
	version   string
	apiServer *Process
}

func (l *Lab) startCluster(ctx context.Context, name string) (*Cluster, error) {
	c := &Cluster{lab: l, name: name}
	err := onFreePort(func(port int) error {
		c.port = port
		c.Config = &rest.Config{
			Host: "https://" + address(port), BearerToken: l.keys.adminToken,
			TLSClientConfig: rest.TLSClientConfig{CAFile: l.keys.caFile},
			QPS:             -1, WarningHandler: rest.NoWarnings{},
		}
		return c.startAPIServer(ctx)
	})
	if err != nil {
		return nil, err
	}
	c.Kubeconfig = filepath.Join(l.Dir, name+".kubeconfig")
	if err := c.writeKubeconfig(c.Kubeconfig, l.keys.adminToken); err != nil {
		return nil, err
	}
	return c, c.connect()
}

func (c *Cluster) connect() error {
	scheme := runtime.NewScheme()
	kinds := runtime.NewSchemeBuilder(clientgoscheme.AddToScheme, apiextensionsv1.AddToScheme,
		addonv1alpha1.Install, addonv1beta1.Install, workv1.Install,
		clusterv1.Install, clusterv1beta1.Install, clusterv1beta2.Install)
	if err := kinds.AddToScheme(scheme); err != nil {
		return err
	}
	server, err := discovery.NewDiscoveryClientForConfig(c.Config)
	if err != nil {
		return err
	}
	version, err := server.ServerVersion()
	if err != nil {
		return err
	}
	c.version = version.GitVersion
	c.Client, err = client.NewWithWatch(c.Config, client.Options{Scheme: scheme})
	return err
}

// Kubectl runs kubectl as the administrator and returns its standard output. Its standard error goes into the error.
func (c *Cluster) Kubectl(ctx context.Context, stdin string, args ...string) (string, error) {
	cmd := c.command(ctx, "kubectl", args)
	cmd.Stdin = strings.NewReader(stdin)
	return output(cmd)
}

// Helm runs helm as the administrator and returns its standard output. Its standard error goes into the error.
func (c *Cluster) Helm(ctx context.Context, args ...string) (string, error) {
	return output(c.command(ctx, "helm", args))
}

func (c *Cluster) command(ctx context.Context, program string, args []string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	// The user's own discovery cache is keyed by address, and would remember an earlier lab's kinds.
	cmd.Env = append(localEnv(), "KUBECONFIG="+c.Kubeconfig, "KUBECACHEDIR="+filepath.Join(c.lab.Dir, "kube-cache"))
	return cmd
}

// KubeconfigFor writes a kubeconfig with a token of an existing ServiceAccount and returns its path.
func (c *Cluster) KubeconfigFor(ctx context.Context, namespace, serviceAccount string) (string, error) {
	account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: serviceAccount}}
	request := &authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{ExpirationSeconds: ptr.To[int64](tokenSeconds)}}
	if err := c.Client.SubResource("token").Create(ctx, account, request); err != nil {
		return "", fmt.Errorf("get a token for ServiceAccount %s/%s: %w", namespace, serviceAccount, err)
	}
	// A file per call: rewriting one could hand half a kubeconfig to a program that is just starting.
	file, err := os.CreateTemp(c.lab.Dir, fmt.Sprintf("%s-%s-*.kubeconfig", c.name, serviceAccount))
	if err != nil {
		return "", err
	}
	if err := file.Close(); err != nil {
		return "", err
	}
	return file.Name(), c.writeKubeconfig(file.Name(), request.Status.Token)
}

func (c *Cluster) writeKubeconfig(path, token string) error {
	text, err := json.Marshal(clientcmdv1.Config{
		APIVersion: "v1", Kind: "Config", CurrentContext: c.name,
		Contexts:  []clientcmdv1.NamedContext{{Name: c.name, Context: clientcmdv1.Context{Cluster: c.name, AuthInfo: c.name}}},
		AuthInfos: []clientcmdv1.NamedAuthInfo{{Name: c.name, AuthInfo: clientcmdv1.AuthInfo{Token: token}}},
		Clusters: []clientcmdv1.NamedCluster{{Name: c.name, Cluster: clientcmdv1.Cluster{
			Server: c.Config.Host, CertificateAuthority: c.lab.keys.caFile,
		}}},
	})
	if err != nil {
		return err
	}
	return os.WriteFile(path, text, 0o600)
}

// ensure creates the objects that do not exist yet.
func (c *Cluster) ensure(ctx context.Context, objects ...client.Object) error {
	for _, object := range objects {
		if err := client.IgnoreAlreadyExists(c.Client.Create(ctx, object)); err != nil {
			return fmt.Errorf("create %T %s on the %s cluster: %w", object, object.GetName(), c.name, err)
		}
	}
	return nil
}

func namespaceNamed(name string) *corev1.Namespace {
	return &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}
}
