package source

import (
	"testing"

	"github.com/onsi/gomega"
)

func TestCredentialsAreLentAtAndBelowAPrefix(t *testing.T) {
	f := Fetcher{Restricted: true, CredentialsFor: []string{"oci://registry.example/team/", "https://charts.example"}}
	for address, want := range map[string]bool{
		"oci://registry.example/team":           true,
		"oci://registry.example/team:1.0.0":     true,
		"oci://registry.example/team/tide":      true,
		"https://charts.example/stable":         true,
		"oci://registry.example/teammate":       false,
		"oci://registry.example/team/../other":  false,
		"oci://registry.example/team/%2e%2e/x":  false,
		"https://charts.example.other.example":  false,
		"https://charts.example:8443":           false,
		"https://charts.example@other.example/": false,
		"http://charts.example":                 false,
	} {
		gomega.NewWithT(t).Expect(f.lends(address)).To(gomega.Equal(want), address)
	}
}

// This judges the text of an address, and connects to nothing.
func TestOnlyLinkLocalAddressesAreRefused(t *testing.T) {
	for host, refused := range map[string]bool{"169.254.7.7": true, "::ffff:169.254.7.7": true, "fe80::7%eth0": true, "192.0.2.7": false, "127.0.0.1": false} {
		gomega.NewWithT(t).Expect(checkHost(host) != nil).To(gomega.Equal(refused), host)
	}
}
