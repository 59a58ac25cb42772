package relocate

import (
	"regexp"
	"slices"
	"strings"

	"github.com/berth-addon/berth/pkg/manifest"
)

// reach is how far around a mention the rules look. It keeps the cost linear in a long line.
const reach = 300

// podLogs is where the kubelet keeps a folder NAMESPACE_POD_UID for each Pod.
const podLogs = "/var/log/pods/"

// mention is a namespace that stands as a whole word in a string, with the rest of its line.
type mention struct {
	before, namespace, after string
}

func isWordByte(c byte) bool {
	return c == '-' || c == '_' || c >= '0' && c <= '9' || c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z'
}

// lastWord returns where the word begins that ends at end.
func lastWord(text string, end int) int {
	for end > 0 && isWordByte(text[end-1]) {
		end--
	}
	return end
}

// text returns a string with each mention judged. Like a list, it is edited from its end.
func (e *editor) text(text string) string {
	// done holds the edited pieces, last first, and after is how they begin.
	var done []string
	after, rest := "", len(text)
	for end := len(text); end > 0; end-- {
		start := lastWord(text, end)
		if i := strings.IndexByte(text[start:end], '_'); i > 0 && strings.HasSuffix(text[:start], podLogs) {
			end = start + i
		}
		if found := text[start:end]; slices.Contains(e.vacated, found) {
			after = text[end:min(rest, end+reach)] + after
			after, _, _ = strings.Cut(after[:min(len(after), reach)], "\n")
			before := text[max(0, start-reach):start]
			dest := e.judge(mention{before[strings.LastIndexByte(before, '\n')+1:], found, after})
			done = append(done, text[end:rest], dest)
			after, rest = dest+after, start
		}
		end = start
	}
	done = append(done, text[:rest])
	slices.Reverse(done)
	return strings.Join(done, "")
}

var (
	accountName = regexp.MustCompile(`^:([a-z0-9][a-z0-9.-]*[a-z0-9]|[a-z0-9])([^\w*.-]|\.?$)`)
	pathPrefix  = regexp.MustCompile(`(^|[/\s])(ns|namespaces?)/$`)
	pathName    = regexp.MustCompile(`^/(sa|serviceaccounts|services|secrets|configmaps)/(?:https?:)?([a-z0-9][a-z0-9.-]*)`)
)

// judge returns what a mention becomes.
func (e *editor) judge(m mention) string {
	switch {
	case strings.HasSuffix(m.before, "system:serviceaccount:"):
		if name := accountName.FindStringSubmatch(m.after); name != nil {
			return e.named("ServiceAccount", m.namespace, name[1])
		}
		return e.bare(m.namespace, "", nil)
	case strings.HasSuffix(m.before, "system:serviceaccounts:"):
		return e.bare(m.namespace, "", nil)
	case strings.HasSuffix(m.before, ".") || strings.HasPrefix(m.after, ".svc"):
		return e.hostName(m)
	case strings.HasSuffix(m.before, podLogs):
		return e.logFolder(m)
	case pathPrefix.MatchString(m.before):
		return e.apiPath(m)
	case strings.HasSuffix(m.before, "/") || strings.HasSuffix(m.before, "@"):
		return m.namespace
	case strings.HasPrefix(m.after, "/"):
		return e.qualifiedName(m)
	default:
		return e.setting(m)
	}
}

func (e *editor) named(kind, namespace, name string) string {
	return e.follow(e.find(kind, namespace, name), kind, namespace, name)
}

// logFolder judges the pattern by which a log collector leaves out its own Pods.
func (e *editor) logFolder(m mention) string {
	pod, _, _ := strings.Cut(m.after, "*")
	pod = strings.Trim(pod, "_-")
	for _, own := range e.members {
		if _, ok := manifest.PodSpec(own.source); ok && pod != "" && strings.HasPrefix(own.id.Name, pod) {
			return e.named(own.id.Kind, m.namespace, own.id.Name)
		}
	}
	return m.namespace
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
	clusterDomain = regexp.MustCompile(`^\\*\.(svc|pod)([^\w-]|$)`)
	// otherDomain ends as a public domain or a file does: in letters alone.
	otherDomain = regexp.MustCompile(`^(\.[\w-]+)*\.[a-zA-Z]+([^\w.-]|\.?$|\.\W)`)
)

// hostName judges SERVICE.NAMESPACE, with or without the cluster's domain.
func (e *editor) hostName(m mention) string {
	host := ""
	if dotted, ok := strings.CutSuffix(m.before, "."); ok {
		dotted = strings.TrimRight(dotted, `\`)
		host = dotted[lastWord(dotted, len(dotted)):]
	}
	inCluster := clusterDomain.MatchString(m.after)
	service := e.find("Service", m.namespace, host)
	switch {
	case inCluster && (host == "" || strings.HasPrefix(m.after, ".pod")):
		// A wildcard, a variable or a search domain.
		return e.bare(m.namespace, "", nil)
	case inCluster:
		return e.follow(service, "Service", m.namespace, host)
	case service == nil || otherDomain.MatchString(m.after):
		return m.namespace
	case e.above(0).key == "name" && !strings.HasPrefix(m.after, ".") && e.above(1).key != "service":
		// Webhooks and objects are often named like hosts.
		return m.namespace
	default:
		return e.follow(service, "Service", m.namespace, host)
	}
}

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
	if match == nil || slices.ContainsFunc(words(key), imageWord.MatchString) {
		return m.namespace
	}
	target := e.findHinted(key, m.namespace, match[1])
	if strings.HasSuffix(key, "/inject-ca-from") {
		target = e.find("Certificate", m.namespace, match[1])
	}
	if target == nil && strings.Contains(key, "/inject-ca-from") && e.servesOwnWebhook() {
		// The CA of a Service that moves is beside it, whoever creates it.
		return e.bare(m.namespace, "", nil)
	}
	if target == nil && !slices.ContainsFunc(words(key), referenceWord.MatchString) {
		// Nothing suggests that it is more than a path.
		return m.namespace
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
