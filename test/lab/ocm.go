package lab

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"net"
	"os"
	"path/filepath"

	"github.com/berth-addon/berth/test/lab/standin"
)

// standIn says how a stand-in reaches this cluster and where it logs.
func (c *Cluster) standIn(name string) standin.Options {
	return standin.Options{Config: c.Config, Scheme: c.Client.Scheme(), LogPath: c.lab.logPath(name)}
}

// startOCM runs one of OCM's own programs, and returns when its health endpoint is listening.
func (l *Lab) startOCM(ctx context.Context, program string, args ...string) (p *Process, err error) {
	// Given no certificate, the program spends a second on RSA keys and leaves them in the temporary folder.
	config, err := json.Marshal(map[string]any{
		"apiVersion": "operator.openshift.io/v1alpha1", "kind": "GenericOperatorConfig",
		"servingInfo": map[string]string{"certFile": l.keys.certFile, "keyFile": l.keys.keyFile},
	})
	if err != nil {
		return nil, err
	}
	configFile := filepath.Join(l.Dir, "ocm-"+program+".json")
	if err := os.WriteFile(configFile, config, 0o600); err != nil {
		return nil, err
	}
	args = append(args, "--config="+configFile, "--disable-leader-election", "--kube-api-qps=500", "--kube-api-burst=1000")
	err = onFreePort(func(port int) error {
		p, err = l.serve(ctx, "ocm-"+program, l.shakesHands(port), filepath.Join(l.ocmBin, program), append(args, "--listen="+address(port))...)
		return err
	})
	return p, err
}

// shakesHands returns a check that a server with this lab's certificate is on the port.
func (l *Lab) shakesHands(port int) func(context.Context) error {
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(l.keys.caPEM)
	dialer := tls.Dialer{NetDialer: &net.Dialer{Timeout: probeTimeout}, Config: &tls.Config{RootCAs: roots}}
	return func(ctx context.Context) error {
		conn, err := dialer.DialContext(ctx, "tcp", address(port))
		if err != nil {
			return err
		}
		return conn.Close()
	}
}
