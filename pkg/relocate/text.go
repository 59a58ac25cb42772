package relocate

import (
	"slices"
	"strings"
)

// reach is how far around a mention the rules look. It keeps the cost linear in a long line.
const reach = 300

// mention is a namespace that stands as a whole word in a string, with the rest of its line.
type mention struct {
	before, namespace, after string
	// amongOwnTriples is true when the string names one of the set's objects as [KIND,NAMESPACE,NAME].
	amongOwnTriples bool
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
	triples := e.hasOwnTriple(text)
	for end := len(text); end > 0; end-- {
		start := lastWord(text, end)
		if i := strings.IndexByte(text[start:end], '_'); i > 0 && strings.HasSuffix(text[:start], podLogs) {
			end = start + i
		}
		if found := text[start:end]; slices.Contains(e.vacated, found) {
			after = text[end:min(rest, end+reach)] + after
			after, _, _ = strings.Cut(after[:min(len(after), reach)], "\n")
			before := text[max(0, start-reach):start]
			dest := e.judge(mention{before[strings.LastIndexByte(before, '\n')+1:], found, after, triples})
			e.record(found, dest)
			done = append(done, text[end:rest], dest)
			after, rest = dest+after, start
		} else {
			e.checkCompound(found)
		}
		end = start
	}
	done = append(done, text[:rest])
	slices.Reverse(done)
	return strings.Join(done, "")
}

// judge returns what a mention becomes.
func (e *editor) judge(m mention) string {
	switch {
	case strings.HasSuffix(m.before, "system:serviceaccount:"):
		return e.userName(m)
	case strings.HasSuffix(m.before, "system:serviceaccounts:"):
		return e.bare(m.namespace, "", nil)
	case strings.HasSuffix(m.before, ".serviceaccount.identity.") || strings.HasPrefix(m.after, ".serviceaccount.identity."):
		return e.meshIdentity(m)
	case strings.HasSuffix(m.before, ".") || strings.HasPrefix(m.after, ".svc"):
		return e.hostName(m)
	case strings.HasSuffix(m.before, podLogs):
		return e.logFolder(m)
	case pathPrefix.MatchString(m.before):
		return e.apiPath(m)
	case signerPrefix.MatchString(m.before):
		return e.signerName(m)
	case strings.HasPrefix(m.after, "/") && objectScheme.MatchString(m.before):
		return e.objectURL(m)
	case strings.HasSuffix(m.before, "/") || strings.HasSuffix(m.before, "@"):
		return e.unexplained(m)
	case strings.HasPrefix(m.after, "/"):
		return e.qualifiedName(m)
	case accountName.MatchString(m.after):
		return e.qualifiedAccount(m)
	case m.amongOwnTriples && tripleStart.MatchString(m.before):
		return e.triple(m)
	default:
		return e.setting(m)
	}
}
