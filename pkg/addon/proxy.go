package addon

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"
)

// ProxyEnv returns the proxy's variables that are set, with their names in upper case.
func ProxyEnv(proxy addonv1.ProxyConfig) []corev1.EnvVar {
	var env []corev1.EnvVar
	for _, variable := range [][2]string{{"HTTP_PROXY", proxy.HTTPProxy}, {"HTTPS_PROXY", proxy.HTTPSProxy}, {"NO_PROXY", proxy.NoProxy}} {
		// The kubelet would expand $(NAME) and shorten $$ in a password.
		if name, value := variable[0], strings.ReplaceAll(variable[1], "$", "$$"); value != "" {
			env = append(env, corev1.EnvVar{Name: name, Value: value})
		}
	}
	return env
}
