package relocate

import (
	"regexp"
	"strings"
)

var (
	// objectName takes a port after the name, but no image tag and no further path.
	objectName    = regexp.MustCompile(`^/([a-z0-9](?:[a-z0-9.-]*[a-z0-9])?)(?::[0-9]+|:https?)?(?:$|[\s"',;)\]}\\]|:[:A-Z])`)
	referenceWord = oneOf(`secrets? config(map)? service svc cert(ificate)?s? ca tls backend ref`)
	imageWord     = oneOf(`images? repo repository registry chart source github project`)
)

// qualifiedName judges NAMESPACE/NAME.
func (e *editor) qualifiedName(m mention) string {
	key, _ := e.keyOf(m)
	match := objectName.FindStringSubmatch(m.after)
	if match == nil || hasWord(key, imageWord) {
		return e.unexplained(m)
	}
	target := e.findHinted(key, m.namespace, match[1])
	if strings.HasSuffix(key, "/inject-ca-from") {
		target = e.find("Certificate", m.namespace, match[1])
	}
	if target == nil && strings.Contains(key, "/inject-ca-from") && e.servesOwnWebhook() {
		// The CA of a Service that moves is beside it, whoever creates it.
		return e.bare(m.namespace, "", nil)
	}
	if target == nil && !hasWord(key, referenceWord) {
		// Nothing suggests that it is more than a path.
		return e.unexplained(m)
	}
	return e.follow(target, "", m.namespace, match[1])
}

func (e *editor) servesOwnWebhook() bool {
	found := false
	visit("", searchable(e.holder.source), func(key string, value any) {
		if ref, ok := value.(fields); ok && key == "service" {
			service := e.find("Service", textAt(ref, "namespace"), textAt(ref, "name"))
			found = found || service != nil && service.dest == e.To
		}
	})
	return found
}
