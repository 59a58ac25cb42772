package relocate

import (
	"cmp"
	"strings"
)

// reference judges a namespace that stands beside a name, as in a subject or a webhook's service.
func (e *editor) reference(namespace string) (dest string, ok bool) {
	at, parent := e.above(0), e.above(1)
	name := textAt(at.in, "name")
	if list, _ := e.list(); list != nil || at.key != "namespace" || parent.key == "metadata" || name == "" || name == "*" {
		return "", false
	}
	kind := cmp.Or(textAt(at.in, "kind"), kindOfKey(parent.key))
	target := e.find(kind, namespace, name)
	if target == nil && kind == "" {
		// The name may as well be that of a lock which the agent has yet to create.
		return "", false
	}
	return e.follow(target, kind, namespace, name), true
}

// kindOfKey returns the kind that a key such as secretRef refers to, if it says.
func kindOfKey(key string) string {
	key = strings.TrimSuffix(strings.Join(words(key), ""), "ref")
	for _, kind := range []string{"ServiceAccount", "Service", "Secret", "ConfigMap"} {
		if strings.HasSuffix(key, strings.ToLower(kind)) {
			return kind
		}
	}
	return ""
}

// follow returns the namespace for a reference to target, which is nil when it is not the set's.
func (e *editor) follow(target *member, kind, namespace, name string) string {
	switch {
	case target != nil && (namespace == e.From || target.pinned):
		return target.dest
	case target == nil && namespace == e.From && !e.ofCluster(namespace, name):
		e.warn("still names %s, because the set has no %s %s; if that moves too, add it to the set or change the source",
			namespace, cmp.Or(kind, "object"), name)
	}
	return namespace
}

func (e *editor) named(kind, namespace, name string) string {
	return e.follow(e.find(kind, namespace, name), kind, namespace, name)
}
