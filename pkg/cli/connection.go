package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/pflag"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	// Kubeconfigs that name the OIDC provider work as they do with kubectl.
	_ "k8s.io/client-go/plugin/pkg/client/auth/oidc"

	"github.com/berth-addon/berth/pkg/hub"
)

// connection finds a cluster as kubectl does, or the one that the process runs in.
type connection struct {
	kubeconfig, context string
}

func (c *connection) bind(flags *pflag.FlagSet) {
	flags.StringVar(&c.kubeconfig, "kubeconfig", "", "the kubeconfig file to use, instead of $KUBECONFIG or ~/.kube/config")
	flags.StringVar(&c.context, "context", "", "the kubeconfig context to use")
}

func (c *connection) config() (*rest.Config, error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = c.kubeconfig
	config, err := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &clientcmd.ConfigOverrides{CurrentContext: c.context}).ClientConfig()
	switch {
	case clientcmd.IsEmptyConfig(err):
		return nil, errors.New("no cluster is configured; set KUBECONFIG or pass --kubeconfig")
	case err != nil:
		return nil, fmt.Errorf("read the kubeconfig: %w", err)
	}
	config.UserAgent = "berth/" + buildVersion()
	return config, nil
}

// connect returns a client for a server that has been checked to be a hub.
func connect(ctx context.Context, config *rest.Config) (*hub.Client, error) {
	client, err := hub.NewClient(config)
	if err != nil {
		return nil, err
	}
	return client, client.Check(ctx)
}
