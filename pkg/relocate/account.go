package relocate

import (
	"regexp"
	"strings"
)

var accountName = regexp.MustCompile(`^:([a-z0-9][a-z0-9.-]*[a-z0-9]|[a-z0-9])([^\w*.-]|\.?$)`)

// userName judges system:serviceaccount:NAMESPACE:NAME, whose name may be a pattern or a variable.
func (e *editor) userName(m mention) string {
	if name := accountName.FindStringSubmatch(m.after); name != nil {
		return e.named("ServiceAccount", m.namespace, name[1])
	}
	return e.bare(m.namespace, "", nil)
}

var accountWord = oneOf(`(service)?accounts? sa`)

// qualifiedAccount judges NAMESPACE:NAME. Images, roles and ports are written alike, so the key
// must say that it is an account.
func (e *editor) qualifiedAccount(m mention) string {
	if key, _ := e.keyOf(m); !hasWord(key, accountWord) {
		return e.unexplained(m)
	}
	return e.userName(m)
}

// meshIdentity judges ACCOUNT.NAMESPACE.serviceaccount.identity.NAMESPACE.DOMAIN, the name in a
// Linkerd certificate. The second namespace is that of the issuer.
func (e *editor) meshIdentity(m mention) string {
	if account := m.labelBefore(); account != "" && strings.HasPrefix(m.after, ".serviceaccount.") {
		return e.named("ServiceAccount", m.namespace, account)
	}
	return e.bare(m.namespace, "", nil)
}
