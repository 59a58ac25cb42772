package render

import (
	"crypto/sha256"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/berth-addon/berth/pkg/addon"
)

const (
	// The folder and CA_BUNDLE_FILE_PATH are those of OCM's template addons, whose agents look for them.
	caFolder = "/managed/proxy-ca"
	caFile   = "ca-bundle.crt"
	// systemCAFolders are the defaults that setting SSL_CERT_DIR would otherwise hide.
	systemCAFolders = "/etc/ssl/certs:/etc/pki/tls/certs"
)

func setProxy(proxy addonv1.ProxyConfig, container map[string]any) {
	for _, variable := range addon.ProxyEnv(proxy) {
		if variable.Name == "NO_PROXY" && proxy.NoProxy == "" {
			variable.Value = addon.ExemptCluster(ownExemptions(container))
		}
		setEnv(container, variable.Name, variable.Value)
		setEnv(container, strings.ToLower(variable.Name), variable.Value)
	}
}

// ownExemptions returns what the chart has for NO_PROXY, in either letter case, as text for the kubelet to expand.
func ownExemptions(container map[string]any) string {
	var own []string
	for _, name := range []string{"NO_PROXY", "no_proxy"} {
		value := ""
		if len(mapsAt(container, "envFrom")) > 0 {
			// If no source has it, this stays as it is and matches no host.
			value = "$(" + name + ")"
		}
		for _, variable := range mapsAt(container, "env") {
			if variable["name"] != name {
				continue
			}
			if value = textAt(variable, "value"); variable["valueFrom"] != nil {
				// A variable has either a value or a source, so the source needs another name.
				variable["name"], value = "CHART_"+name, "$(CHART_"+name+")"
			}
		}
		if value != "" {
			own = append(own, value)
		}
	}
	return strings.Join(slices.Compact(own), ",")
}

func setEnv(container map[string]any, name, value string) {
	found := false
	for _, variable := range mapsAt(container, "env") {
		if variable["name"] == name {
			delete(variable, "valueFrom")
			variable["value"], found = value, true
		}
	}
	if !found {
		appendAt(container, "env", map[string]any{"name": name, "value": value})
	}
}

// trustBundle mounts the ConfigMap into every container. It returns false if one takes SSL_CERT_DIR
// from elsewhere, so that the folder could not be added to it.
func trustBundle(bundle []byte, configMap string, pod map[string]any) bool {
	// Programs read their roots once. A volume named after the bundle restarts them when it changes.
	sum := sha256.Sum256(bundle)
	volume := fmt.Sprintf("proxy-ca-%x", sum[:5])
	appendAt(pod, "volumes", map[string]any{"name": volume, "configMap": map[string]any{"name": configMap}})
	trusted := true
	for _, container := range containers(pod) {
		appendAt(container, "volumeMounts", map[string]any{"name": volume, "mountPath": caFolder, "readOnly": true})
		setEnv(container, "CA_BUNDLE_FILE_PATH", caFolder+"/"+caFile)
		if folders, known := certFolders(container); known {
			setEnv(container, "SSL_CERT_DIR", folders+":"+caFolder)
		} else {
			trusted = false
		}
	}
	return trusted
}

func certFolders(container map[string]any) (folders string, known bool) {
	for _, variable := range slices.Backward(mapsAt(container, "env")) {
		if variable["name"] == "SSL_CERT_DIR" {
			return textAt(variable, "value"), variable["valueFrom"] == nil
		}
	}
	return systemCAFolders, true
}

func bundleConfigMap(bundle []byte, namespace, name string) *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "v1",
		"kind":       "ConfigMap",
		"metadata":   map[string]any{"namespace": namespace, "name": name},
		"data":       map[string]any{caFile: string(bundle)},
	}}
}

// validateProxy does not repeat a URL, which may hold a password.
func validateProxy(proxy addonv1.ProxyConfig) error {
	const fix = "is not a proxy's URL: write it as http://HOST:PORT or https://HOST:PORT"
	switch {
	case !validProxyURL(proxy.HTTPProxy):
		return errors.New("proxyConfig.httpProxy " + fix)
	case !validProxyURL(proxy.HTTPSProxy):
		return errors.New("proxyConfig.httpsProxy " + fix)
	case strings.ContainsFunc(proxy.NoProxy, unicode.IsControl):
		return errors.New("proxyConfig.noProxy has a line break or another control character: separate its entries with commas")
	case len(proxy.CABundle) > 0 && !onlyCertificates(proxy.CABundle):
		return errors.New("proxyConfig.caBundle must hold PEM certificates and no other block: encode the PEM file in base64 once")
	}
	return nil
}

func validProxyURL(text string) bool {
	if text == "" {
		return true
	}
	parsed, err := url.Parse(text)
	return err == nil && parsed.Hostname() != "" && slices.Contains([]string{"http", "https", "socks5", "socks5h"}, parsed.Scheme)
}

// onlyCertificates refuses a private key too, which would be published in a ConfigMap.
func onlyCertificates(bundle []byte) bool {
	count := 0
	for block, rest := pem.Decode(bundle); block != nil; block, rest = pem.Decode(rest) {
		if _, err := x509.ParseCertificate(block.Bytes); err != nil {
			return false
		}
		count++
	}
	return count > 0 && utf8.Valid(bundle)
}
