package relocate

import (
	"regexp"
	"strings"
)

// podLogs is where the kubelet keeps a folder NAMESPACE_POD_UID for each Pod.
const podLogs = "/var/log/pods/"

var (
	pathPrefix = regexp.MustCompile(`(^|[/\s])(ns|namespaces?)/$`)
	pathName   = regexp.MustCompile(`^/(sa|serviceaccounts|services|secrets|configmaps)/(?:https?:)?([a-z0-9][a-z0-9.-]*)`)
)

// logFolder judges the pattern by which a log collector leaves out its own Pods.
func (e *editor) logFolder(m mention) string {
	pod, _, _ := strings.Cut(m.after, "*")
	pod = strings.Trim(pod, "_-")
	for _, own := range e.workloads {
		if pod != "" && strings.HasPrefix(own.id.Name, pod) {
			return e.named(own.id.Kind, m.namespace, own.id.Name)
		}
	}
	return e.unexplained(m)
}

// apiPath judges /namespaces/NAMESPACE/services/NAME and SPIFFE's /ns/NAMESPACE/sa/NAME.
func (e *editor) apiPath(m mention) string {
	match := pathName.FindStringSubmatch(m.after)
	if match == nil {
		return e.bare(m.namespace, "", nil)
	}
	kind, ok := kindOfResource[match[1]]
	if !ok {
		kind = "ServiceAccount"
	}
	return e.named(kind, m.namespace, match[2])
}

var (
	objectScheme = regexp.MustCompile(`(?:^|[^\w./-])(k8s|kubernetes|secret|configmap)://$`)
	firstSegment = regexp.MustCompile(`^/([a-z0-9][a-z0-9.-]*)`)
)

// objectURL judges secret://NAMESPACE/NAME and the like.
func (e *editor) objectURL(m mention) string {
	name := firstSegment.FindStringSubmatch(m.after)
	if name == nil {
		return e.unexplained(m)
	}
	scheme := objectScheme.FindStringSubmatch(m.before)[1]
	return e.follow(e.findHinted(scheme, m.namespace, name[1]), "", m.namespace, name[1])
}

var (
	signerPrefix = regexp.MustCompile(`^\w*issuers\.[\w.-]+/$`)
	signerSuffix = regexp.MustCompile(`^\.([a-z0-9.-]+|\*)$`)
)

// signerName judges issuers.GROUP/NAMESPACE.NAME, by which RBAC names a cert-manager issuer.
func (e *editor) signerName(m mention) string {
	switch name := signerSuffix.FindStringSubmatch(m.after); {
	case name == nil:
		return e.unexplained(m)
	case name[1] == "*":
		return e.bare(m.namespace, "", nil)
	default:
		return e.named("", m.namespace, name[1])
	}
}
