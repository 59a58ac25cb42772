package relocate

import (
	"slices"
	"strings"
)

// inSelector reports whether the string in hand is a value of a label selector, or a name in a
// monitor's namespace selector.
func (e *editor) inSelector() bool {
	at, parent := e.above(0), e.above(1)
	return parent.key == "matchLabels" || parent.key == "matchExpressions" || at.key == "matchNames" && parent.key == "namespaceSelector"
}

func (e *editor) selectorValue(text string) string {
	if text != e.From {
		return text
	}
	if label := e.selectedLabel(); !e.holdsName(label) {
		e.checkSelector(label)
		return text
	}
	peers := e.listPeers()
	if shared(text) && !slices.Contains(peers, e.To) {
		if own, known := e.selectedPods(); known && own && len(peers) <= 1 {
			return e.To
		} else if known && !own {
			return text
		}
		// Taking kube-system off a webhook's exemptions can stop a cluster from starting.
		if e.above(0).in["operator"] == "NotIn" && e.knowsTo(e.holder) {
			return e.leaveShared()
		}
	}
	return e.bare(text, "", peers)
}

// selectedLabel returns the label that the string in hand is matched against, if it is.
func (e *editor) selectedLabel() string {
	switch at := e.above(0); {
	case at.key == "matchNames":
		return nameLabel
	case e.above(1).key != "matchExpressions":
		return at.key
	case at.key == "values":
		return textAt(at.in, "key")
	default:
		return ""
	}
}

// holdsName reports whether a label has the name of a namespace, wherever the set is installed.
func (e *editor) holdsName(label string) bool {
	if strings.HasSuffix(label, nameLabel) || strings.HasSuffix(label, "io.kubernetes.pod.namespace") {
		return true
	}
	// Before Kubernetes 1.21 the name was put in a label by hand.
	return (label == "name" || label == "namespace") && e.selectsOutsideLabel(label)
}

// selectsOutsideLabel reports whether namespaces are selected by a label that the set does not
// give its own. One that it gives keeps its value, and so must the selector.
func (e *editor) selectsOutsideLabel(label string) bool {
	return strings.HasSuffix(strings.ToLower(e.above(2).key), "namespaceselector") &&
		!slices.ContainsFunc(slices.Concat(e.byName[e.From], e.byName[e.To]), func(m *member) bool {
			return m.id.Kind == "Namespace" && textAt(m.source.Object, "metadata", "labels", label) == e.From
		})
}

// selectedPods reports whether a NetworkPolicy's peer or a monitor looks for the set's own Pods,
// rather than for something like the cluster's DNS.
func (e *editor) selectedPods() (own, known bool) {
	for _, s := range slices.Backward(e.trail) {
		switch s.key {
		case "namespaceSelector":
			for _, key := range []string{"podSelector", "selector"} {
				if labels := mappingAt(s.in, key, "matchLabels"); len(labels) > 0 {
					return e.selectsOwn(labels), true
				}
			}
		case "to", "toEndpoints":
			return false, opensDNS(s.in)
		}
	}
	return false, false
}
