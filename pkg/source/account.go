package source

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"go.yaml.in/yaml/v3"
)

// account is an entry of Helm's repositories.yaml, as helm repo add writes it.
type account struct {
	URL                   string `yaml:"url"`
	Username              string `yaml:"username"`
	Password              string `yaml:"password"`
	CertFile              string `yaml:"certFile"`
	KeyFile               string `yaml:"keyFile"`
	CAFile                string `yaml:"caFile"`
	InsecureSkipTLSVerify bool   `yaml:"insecure_skip_tls_verify"`
	PassCredentialsAll    bool   `yaml:"pass_credentials_all"`
}

// accountFor returns the zero account for a repository that Helm does not know.
func accountFor(address string) (account, error) {
	path := helmFile("HELM_REPOSITORY_CONFIG", "repositories.yaml")
	data, err := readFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return account{}, nil
	}
	var file struct {
		Repositories []account `yaml:"repositories"`
	}
	if err == nil {
		err = yaml.Unmarshal(data, &file)
	}
	if err != nil {
		return account{}, fmt.Errorf("read Helm's repositories from %s: %w", path, err)
	}
	for _, entry := range file.Repositories {
		if strings.TrimRight(entry.URL, "/") == strings.TrimRight(address, "/") {
			return entry, nil
		}
	}
	return account{}, nil
}

func (a account) tlsConfig() (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12, InsecureSkipVerify: a.InsecureSkipTLSVerify}
	if a.CAFile != "" {
		authorities, err := readFile(a.CAFile)
		if err != nil {
			return nil, err
		}
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(authorities) {
			return nil, fmt.Errorf("caFile %s holds no PEM certificate", a.CAFile)
		}
	}
	if a.CertFile != "" {
		certificate, err := tls.LoadX509KeyPair(a.CertFile, cmp.Or(a.KeyFile, a.CertFile))
		if err != nil {
			return nil, err
		}
		config.Certificates = []tls.Certificate{certificate}
	}
	return config, nil
}
