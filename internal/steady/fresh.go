package steady

import (
	"cmp"
	"encoding/base64"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/berth-addon/berth/pkg/manifest"
)

// A shorter text would be found by chance: as a whole field, and as a part of one.
const (
	shortestWhole = 4
	shortestPart  = 8
)

var (
	assignment = regexp.MustCompile(`^[\w.-]+[=:]`)
	lastWord   = regexp.MustCompile(`\w+[^\w\n]+$`)
)

// Fresh are texts that an addon's code makes anew on each call, the longest first.
type Fresh []string

// FreshIn returns those of the objects that Keep has returned for this first call.
func FreshIn(first, kept []*unstructured.Unstructured) Fresh {
	var all []string
	for _, obj := range kept {
		id := manifest.IDOf(obj)
		for _, f := range (field{other: find(first, id), fresh: obj.Object, kind: id.Kind}).differences() {
			all = append(all, f.parts()...)
		}
	}
	return freshOf(all)
}

func freshOf(texts []string) Fresh {
	texts = slices.DeleteFunc(texts, func(text string) bool { return len(text) < shortestWhole })
	slices.SortFunc(texts, func(a, b string) int { return cmp.Or(cmp.Compare(len(b), len(a)), cmp.Compare(a, b)) })
	return slices.Compact(texts)
}

// parts returns the words in which the calls differ, or the whole text if it has no fixed part.
func (f field) parts() (parts []string) {
	whole, _ := f.fresh.(string)
	if plain := decoded(whole); utf8.ValidString(plain) && (f.isSecretData() || pemBlock.MatchString(plain)) {
		whole = plain
	}
	other, fresh := words(f.text(f.other)), words(f.text(f.fresh))
	name := assignment.FindString(whole)
	assigned := len(other) == 1 && len(fresh) == 1 && name != "" && strings.HasPrefix(other[0], name)
	if f.isKeyMaterial() || !assigned && !hasFixedPart(other, fresh) {
		return []string{whole}
	}
	for i, word := range fresh {
		if name = assignment.FindString(word); word != other[i] && strings.HasPrefix(other[i], name) {
			parts = append(parts, strings.TrimPrefix(word, name))
		} else if word != other[i] {
			parts = append(parts, word)
		}
	}
	return parts
}

// IsKeyMaterial is true of a text with a certificate or a key.
func IsKeyMaterial(text string) bool {
	return pemBlock.MatchString(encodedPEM.ReplaceAllStringFunc(text, decoded))
}

// HasCertificate is true of a text with a certificate.
func HasCertificate(text string) bool {
	return len(certificates(encodedPEM.ReplaceAllStringFunc(text, decoded))) > 0
}

// IsChecksum reports whether a field is one that is there to restart Pods.
func IsChecksum(path string) bool {
	return strings.Contains(path, ".template.metadata.annotations.")
}

func encoded(text string) string {
	return base64.StdEncoding.EncodeToString([]byte(text))
}

func shows(text, part string) bool {
	return text == part || len(part) >= shortestPart && strings.Contains(text, part)
}

// In returns those that a field has, as they are or in base64.
func (f Fresh) In(text string) (found Fresh) {
	plain := decoded(text)
	for _, part := range f {
		if shows(plain, part) || shows(plain, encoded(part)) || shows(text, part) {
			found = append(found, part)
		}
	}
	return found
}

// Counterpart returns what theirs has where ours has the part, or "" if that is not certain.
func (f Fresh) Counterpart(part, ours, theirs string) string {
	if slices.Contains(f.In(theirs), part) {
		return part
	}
	found, plain := "", decoded(ours)
	switch {
	case shows(plain, part) && plain != ours:
		found = f.between(part, plain, decoded(theirs))
	case shows(ours, part):
		found = f.between(part, ours, theirs)
	case plain != ours:
		found = decoded(f.between(encoded(part), plain, decoded(theirs)))
	default:
		found = decoded(f.between(encoded(part), ours, theirs))
	}
	if !utf8.ValidString(found) {
		return ""
	}
	return found
}

// between goes by all the rest of the text, or else by the word before the part and the character after it.
func (f Fresh) between(part, ours, theirs string) string {
	before, after, found := strings.Cut(ours, part)
	if !found {
		return ""
	} else if ours == part {
		return theirs
	}
	value, end := `(.+?)`, `$`
	if strings.Contains(part, "\n") {
		value = `((?s).+?)`
	}
	patterns := []string{`^` + f.pattern(before) + value + f.pattern(after) + `$`}
	if next, size := utf8.DecodeRuneInString(after); size > 0 && next != '\n' {
		end = regexp.QuoteMeta(string(next))
	}
	if word := lastWord.FindString(before); word != "" {
		patterns = append(patterns, `(?m)\b`+regexp.QuoteMeta(word)+value+end)
	}
	for _, pattern := range patterns {
		if re, err := regexp.Compile(pattern); err == nil {
			own, other := re.FindAllStringSubmatch(ours, 2), re.FindAllStringSubmatch(theirs, 2)
			if len(own) == 1 && own[0][1] == part && len(other) == 1 && len(words(other[0][1])) == len(words(part)) {
				return other[0][1]
			}
		}
	}
	return ""
}

// pattern matches the text with any values in it.
func (f Fresh) pattern(text string) string {
	text = regexp.QuoteMeta(text)
	for _, part := range f {
		if len(part) >= shortestPart {
			text = strings.ReplaceAll(text, regexp.QuoteMeta(part), `(?s:.+?)`)
		}
	}
	return text
}

// Swaps gives, for a fresh text, the one that is to stand in its place.
type Swaps map[string]string

// Fresh returns the texts after the swaps.
func (s Swaps) Fresh(texts Fresh) Fresh {
	texts = slices.Clone(texts)
	for i, text := range texts {
		texts[i] = s.text(text)
	}
	return freshOf(texts)
}

// Map returns a copy of JSON fields after the swaps.
func (s Swaps) Map(fields map[string]any) map[string]any {
	fields = maps.Clone(fields)
	for key, value := range fields {
		fields[key] = s.value(value)
	}
	return fields
}

func (s Swaps) value(value any) any {
	switch v := value.(type) {
	case string:
		return s.text(v)
	case map[string]any:
		return s.Map(v)
	case []any:
		v = slices.Clone(v)
		for i := range v {
			v[i] = s.value(v[i])
		}
		return v
	}
	return value
}

func (s Swaps) text(text string) string {
	if whole, found := s[text]; found {
		return whole
	}
	if plain := decoded(text); plain != text {
		if swapped := s.text(plain); swapped != plain {
			return encoded(swapped)
		}
	}
	var pairs []string
	for _, part := range freshOf(slices.Collect(maps.Keys(s))) {
		if len(part) >= shortestPart {
			pairs = append(pairs, part, s[part], encoded(part), encoded(s[part]))
		}
	}
	return strings.NewReplacer(pairs...).Replace(text)
}
