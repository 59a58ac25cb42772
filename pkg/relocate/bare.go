package relocate

import (
	"regexp"
	"slices"
	"strings"
)

var word = regexp.MustCompile(`[A-Z]?[a-z0-9]+|[A-Z0-9]+`)

// words splits a key in any of the usual styles into lower-case words.
func words(key string) []string {
	found := word.FindAllString(key, -1)
	for i := range found {
		found[i] = strings.ToLower(found[i])
	}
	return found
}

func oneOf(list string) *regexp.Regexp {
	return regexp.MustCompile(`^(` + strings.Join(strings.Fields(list), "|") + `)$`)
}

var (
	namespaceWord = oneOf(`[a-z0-9]*namespaces? ns`)
	// Before "namespace", these mean a prefix of metrics, or a namespace of another system.
	otherSystemWord = oneOf(`metrics? statsd cloudwatch containerd xml`)
	// After "namespace", these mean something about a namespace rather than its name.
	otherValueWord = oneOf(`prefix(es)? suffix(es)? labels? annotations? selectors? key file path`)
	// ownWord qualifies a namespace as the agent's own.
	ownWord = oneOf(`pod my own current working work system operator controller manager agent release install
		installation deploy deployment app leader election elect lease lock resource cluster watch watched service svc webhook secret
		cert certs config configmap map k8s kube kubernetes metadata name names include`)
	exemptionWord = oneOf(`exempt.* exclu.* ignor.* skip.* deny denied protected disallow.* blacklist.* not`)
)

// isNamespaceKey reports whether a key, flag or variable takes the names of namespaces.
func isNamespaceKey(key string) bool {
	if key == "-n" || key == nameLabel {
		return true
	}
	parts := words(key)
	i := slices.IndexFunc(parts, namespaceWord.MatchString)
	if i < 0 || i > 0 && otherSystemWord.MatchString(parts[i-1]) {
		return false
	}
	return !slices.ContainsFunc(parts[i+1:], otherValueWord.MatchString)
}

// meansOwn goes by the word before "namespace": POD_NAMESPACE is the agent's own, and
// --target-namespace may be anyone's.
func meansOwn(key string) bool {
	parts := words(key)
	i := slices.IndexFunc(parts, namespaceWord.MatchString)
	return i <= 0 || ownWord.MatchString(parts[i-1]) || exemptionWord.MatchString(parts[i-1])
}

// bare judges a namespace that names no object, so that its key is the only evidence. peers are
// the entries of the list that it is in, if any, including itself.
func (e *editor) bare(namespace, key string, peers []string) string {
	if namespace != e.From || slices.Contains(peers, e.To) {
		return namespace
	}
	if shared(namespace) {
		return e.bareShared(key, peers)
	}
	if !meansOwn(key) {
		e.warn("changed to %s, taking %s for the agent's own namespace; if it means another's, change the source", e.To, key)
	}
	return e.To
}

// bareShared is bare for a namespace such as kube-system, which a set may name for its own sake.
func (e *editor) bareShared(key string, peers []string) string {
	others := slices.DeleteFunc(slices.Clone(peers), func(peer string) bool { return peer == e.From })
	switch {
	case len(peers)-len(others) > 1:
		// Once for the cluster's sake, and once as the release namespace.
		return e.To
	case e.worksInFrom || slices.ContainsFunc(others, shared) || slices.ContainsFunc(words(key), exemptionWord.MatchString):
		return e.leaveShared()
	default:
		e.warn("changed to %s; if it means the cluster's own %s, change the source", e.To, e.From)
		return e.To
	}
}

func (e *editor) leaveShared() string {
	e.warn("still names %s, which the cluster also uses; if it means the agent's own namespace, change the source", e.From)
	return e.From
}

// listPeers returns the strings of the list that holds the value in hand.
func (e *editor) listPeers() []string {
	at := e.above(0)
	if list, _ := e.list(); list == nil || at.key == "args" || at.key == "command" {
		return nil
	}
	return slices.Collect(itemsAt[string](at.in, at.key))
}
