package relocate

import (
	"regexp"
	"strings"
)

var (
	clusterDomain = regexp.MustCompile(`^\\*\.(svc|pod)([^\w-]|$)`)
	// otherDomain ends as a public domain or a file does: in letters alone.
	otherDomain = regexp.MustCompile(`^(\.[\w-]+)*\.[a-zA-Z]+([^\w.-]|\.?$|\.\W)`)
)

// hostName judges SERVICE.NAMESPACE, with or without the cluster's domain.
func (e *editor) hostName(m mention) string {
	host := m.labelBefore()
	inCluster := clusterDomain.MatchString(m.after)
	service := e.find("Service", m.namespace, host)
	switch {
	case inCluster && (host == "" || strings.HasPrefix(m.after, ".pod")):
		// A wildcard, a variable or a search domain.
		return e.bare(m.namespace, "", nil)
	case inCluster:
		return e.follow(service, "Service", m.namespace, host)
	case service == nil || otherDomain.MatchString(m.after) && !strings.HasPrefix(m.after, ".cluster.local"):
		return e.unexplained(m)
	case e.above(0).key == "name" && !strings.HasPrefix(m.after, ".") && e.above(1).key != "service":
		// Webhooks and objects are often named like hosts.
		return m.namespace
	default:
		return e.follow(service, "Service", m.namespace, host)
	}
}

// labelBefore returns the DNS label before the mention, whose dot may be escaped.
func (m mention) labelBefore() string {
	dotted, ok := strings.CutSuffix(m.before, ".")
	if !ok {
		return ""
	}
	dotted = strings.TrimRight(dotted, `\`)
	return dotted[lastWord(dotted, len(dotted)):]
}
