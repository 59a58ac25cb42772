package addon

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"
)

// inCluster is what a proxy outside the cluster cannot reach. Clients dial the API server by
// its Service's IP, which only the kubelet knows.
var inCluster = []string{"$(KUBERNETES_SERVICE_HOST)", "localhost", "127.0.0.1", "kubernetes.default", ".svc", ".cluster.local"}

// ProxyEnv returns the proxy's variables that are set, with their names in upper case.
// With a proxy, NO_PROXY also exempts the Pod's own cluster.
func ProxyEnv(proxy addonv1.ProxyConfig) []corev1.EnvVar {
	// The kubelet would expand $(NAME) and shorten $$ in a password.
	literal := strings.NewReplacer("$", "$$").Replace
	noProxy := literal(proxy.NoProxy)
	if proxy.HTTPProxy != "" || proxy.HTTPSProxy != "" {
		noProxy = ExemptCluster(noProxy)
	}
	env := []corev1.EnvVar{
		{Name: "HTTP_PROXY", Value: literal(proxy.HTTPProxy)}, {Name: "HTTPS_PROXY", Value: literal(proxy.HTTPSProxy)}, {Name: "NO_PROXY", Value: noProxy},
	}
	if env = slices.DeleteFunc(env, func(variable corev1.EnvVar) bool { return variable.Value == "" }); len(env) == 0 {
		return nil
	}
	return env
}

// ExemptCluster adds the API server and the cluster's Services to a container's value for NO_PROXY.
func ExemptCluster(noProxy string) string {
	entries := strings.FieldsFunc(noProxy, func(r rune) bool { return r == ',' || r == ' ' })
	if slices.Contains(entries, "*") {
		// For curl and Python it means every host only when it stands alone.
		return noProxy
	}
	missing := slices.DeleteFunc(slices.Clone(inCluster), func(host string) bool { return slices.Contains(entries, host) })
	return strings.Trim(noProxy+","+strings.Join(missing, ","), ",")
}
