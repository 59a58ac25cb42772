package relocate

import "slices"

var (
	// ownWord qualifies a namespace as the agent's own.
	ownWord = oneOf(`pod my own current working work system operator controller manager agent release install
		installation deploy deployment app leader election elect lease lock object resource cluster watch watched service svc webhook secret
		cert certs certificate tls server account pods daemonset config configmap map k8s kube kubernetes metadata request name names include`)
	exemptionWord = oneOf(`exempt.* exclu.* ignor.* skip.* deny denied protected disallow.* blacklist.* not`)
)

// meansOwn goes by the word before "namespace": POD_NAMESPACE is the agent's own, as is
// TIDE_NAMESPACE for a workload named tide, and --backup-namespace may be anyone's.
func (e *editor) meansOwn(key string) bool {
	whose := qualifier(key)
	return whose == "" || ownWord.MatchString(whose) || exemptionWord.MatchString(whose) || e.hasWorkload(whose)
}

// bare judges a namespace that names no object, so that its key is the only evidence. peers are
// the entries of the list that it is in, if any, including itself.
func (e *editor) bare(namespace, key string, peers []string) string {
	if namespace != e.From || slices.Contains(peers, e.To) {
		return namespace
	}
	switch {
	case shared(namespace):
		return e.bareShared(key, peers)
	case qualifier(key) == "target" && e.actsEverywhere(e.holder):
		// An agent with only Roles must be aimed where they go. This one can act where it did.
		e.warn("still names %s, taking %s for where the addon acts rather than where it runs; if that moves too, change the source", namespace, key)
		return namespace
	case !e.meansOwn(key):
		e.warn("changed to %s, taking %s for the addon's own namespace; if it means another's, change the source", e.To, key)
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
	case e.worksInFrom || slices.ContainsFunc(others, shared) || hasWord(key, exemptionWord) || !e.meansOwn(key):
		return e.leaveShared()
	default:
		e.warn("changed to %s; if it means the cluster's own %s, change the source", e.To, e.From)
		return e.To
	}
}

func (e *editor) leaveShared() string {
	e.warn("still names %s, which the cluster also uses; if it means the addon's own namespace, change the source", e.From)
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
