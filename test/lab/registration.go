package lab

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	certificatesv1 "k8s.io/api/certificates/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/berth-addon/berth/test/lab/standin/registrationagent"
)

// Driver is how the managed cluster's addons prove to the hub who they are.
type Driver = registrationagent.Driver

// The drivers.
const (
	Certificates = registrationagent.Certificates
	Tokens       = registrationagent.Tokens
)

const (
	clusterPrefix = "system:open-cluster-management:"
	clustersGroup = clusterPrefix + "managed-clusters"
	agentID       = "lab"
)

// StartRegistration has the managed cluster fetch its addons' credentials and report their leases, until stop is called.
// It runs OCM's own controller and agent if OCM_BIN has the program registration.
func (l *Lab) StartRegistration(ctx context.Context, driver Driver) (stop func(), err error) {
	if _, err := exec.LookPath(filepath.Join(l.ocmBin, "registration")); l.RealOCM && err == nil {
		return l.startRealRegistration(ctx, driver)
	}
	sender, err := l.AsAgentOf(ctx, ClusterName)
	if err != nil {
		return nil, err
	}
	stop, err = registrationagent.Start(ctx, registrationagent.Options{
		Hub: l.Hub.standIn("registration"), Sender: sender, Managed: l.Managed.Client, ClusterName: ClusterName, Driver: driver,
	})
	if err == nil {
		l.onStop(stop)
	}
	return stop, err
}

// AsAgentOf returns a client that the hub takes for the cluster's registration agent. It may ask for certificates.
func (l *Lab) AsAgentOf(ctx context.Context, cluster string) (client.Client, error) {
	name := metav1.ObjectMeta{Name: "lab:registration"}
	err := l.Hub.ensure(ctx,
		&rbacv1.ClusterRole{ObjectMeta: name, Rules: []rbacv1.PolicyRule{allow([]string{"create", "get", "list"}, certificatesv1.GroupName, "certificatesigningrequests")}},
		&rbacv1.ClusterRoleBinding{
			ObjectMeta: name, RoleRef: rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "ClusterRole", Name: name.Name},
			Subjects: []rbacv1.Subject{{Kind: rbacv1.GroupKind, Name: clustersGroup}},
		})
	if err != nil {
		return nil, err
	}
	config := rest.CopyConfig(l.Hub.Config)
	config.Impersonate = rest.ImpersonationConfig{UserName: clusterPrefix + cluster + ":" + agentID, Groups: []string{clusterPrefix + cluster, clustersGroup}}
	sender, err := client.New(config, client.Options{Scheme: l.Hub.Client.Scheme(), Mapper: l.Hub.Client.RESTMapper()})
	if err != nil {
		return nil, err
	}
	return sender, until(ctx, func(ctx context.Context) error {
		return sender.List(ctx, &certificatesv1.CertificateSigningRequestList{})
	})
}

// HolderOf returns a client of the hub with the kubeconfig in one of the managed cluster's Secrets, as a Pod that mounts it would have.
func (l *Lab) HolderOf(secret *corev1.Secret) (client.Client, error) {
	dir, err := os.MkdirTemp(l.Dir, "mount-")
	for name, data := range secret.Data {
		if err == nil {
			err = os.WriteFile(filepath.Join(dir, name), data, 0o600)
		}
	}
	if err != nil {
		return nil, err
	}
	config, err := clientcmd.BuildConfigFromFlags("", filepath.Join(dir, "kubeconfig"))
	if err != nil {
		return nil, fmt.Errorf("use Secret %s/%s: %w", secret.Namespace, secret.Name, err)
	}
	config.QPS = -1
	return client.New(config, client.Options{Scheme: l.Hub.Client.Scheme(), Mapper: l.Hub.Client.RESTMapper()})
}

func (l *Lab) startRealRegistration(ctx context.Context, driver Driver) (stop func(), err error) {
	crds, err := readCRDs(ctx, "cluster/v1alpha1/clusterclaims")
	if err != nil {
		return nil, err
	}
	if err := l.Managed.installCRDs(ctx, crds); client.IgnoreAlreadyExists(err) != nil {
		return nil, err
	}
	flat, err := l.Hub.Kubectl(ctx, "", "config", "view", "--raw", "--flatten")
	bootstrap := filepath.Join(l.Dir, "hub-bootstrap.kubeconfig")
	if err := errors.Join(err, os.WriteFile(bootstrap, []byte(flat), 0o600)); err != nil {
		return nil, err
	}
	hub, err := l.startOCM(ctx, "registration", "controller", "--kubeconfig="+l.Hub.Kubeconfig, "--namespace="+HubNamespace,
		"--feature-gates=ManagedClusterAutoApproval=true", "--auto-approved-csr-users=admin")
	if err != nil {
		return nil, err
	}
	agent, err := l.startOCM(ctx, "registration", "agent", "--kubeconfig="+l.Managed.Kubeconfig, "--namespace="+agentNamespace,
		"--spoke-cluster-name="+ClusterName, "--agent-id="+agentID, "--bootstrap-kubeconfig="+bootstrap,
		"--hub-kubeconfig-dir="+filepath.Join(l.Dir, "hub-kubeconfig"), "--addon-kubeclient-registration-auth="+string(driver))
	if err != nil {
		return nil, err
	}
	return func() { agent.Kill(); hub.Kill() }, until(ctx, func(context.Context) error {
		if !strings.Contains(agent.Log(), "Client config for hub is ready") {
			return errors.New("the registration agent has no credentials of its own yet")
		}
		return nil
	})
}
