package cli

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/spf13/pflag"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	// Kubeconfigs that name the OIDC provider work as they do with kubectl.
	_ "k8s.io/client-go/plugin/pkg/client/auth/oidc"

	"github.com/berth-addon/berth/internal/hubapi"
	"github.com/berth-addon/berth/internal/reader"
)

const (
	// answerTimeout is how long a person waits to learn that the hub is unreachable.
	answerTimeout = 5 * time.Second
	// loginTimeout leaves time for a credential plugin that asks for a login.
	loginTimeout = 3 * time.Minute
)

// connection finds a cluster as kubectl does, or the one that the process runs in.
type connection struct {
	kubeconfig, context string
	// received counts the bytes of the hub's answers to a reader.
	received atomic.Int64
}

func (c *connection) bind(flags *pflag.FlagSet) {
	flags.StringVar(&c.kubeconfig, "kubeconfig", "", "the kubeconfig file to use, instead of $KUBECONFIG or ~/.kube/config")
	flags.StringVar(&c.context, "context", "", "the kubeconfig context to use")
}

func (c *connection) loader() clientcmd.ClientConfig {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = c.kubeconfig
	return clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &clientcmd.ConfigOverrides{CurrentContext: c.context})
}

func (c *connection) config() (*rest.Config, error) {
	config, err := c.loader().ClientConfig()
	switch {
	case clientcmd.IsEmptyConfig(err):
		return nil, errors.New("no cluster is configured; set KUBECONFIG or pass --kubeconfig")
	case err != nil:
		return nil, fmt.Errorf("read the kubeconfig: %w", err)
	}
	config.UserAgent = "berth/" + buildVersion()
	return config, nil
}

// reader connects for a command that someone is waiting for.
func (c *connection) reader(ctx context.Context) (reader.Reader, error) {
	config, err := c.config()
	if err != nil {
		return reader.Reader{}, err
	}
	config.QPS, config.WarningHandler, config.Dial = -1, rest.NoWarnings{}, (&net.Dialer{Timeout: answerTimeout}).DialContext
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return meter{next: next, total: &c.received} })
	patience := answerTimeout
	if config.ExecProvider != nil {
		patience = loginTimeout
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	clients, err := hubapi.New(config)
	if err == nil {
		err = clients.Check(ctx)
	}
	if errors.Is(err, context.DeadlineExceeded) {
		err = fmt.Errorf("the hub at %s does not answer; check the context and the network", config.Host)
	}
	return reader.Reader{Clients: clients}, err
}
