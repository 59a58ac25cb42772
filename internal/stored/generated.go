package stored

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

const (
	// maxGeneratedBytes keeps the record well within the 256 KiB that an object's annotations may hold.
	maxGeneratedBytes = 128 << 10
	// maxGeneratedText bounds the JSON. Places repeat each other, so it is far longer than what is stored.
	maxGeneratedText = 2 << 20
	// generatedPrefix makes a manager that knows only sites refuse the record, and so replace no password.
	generatedPrefix = "v2."
)

// Generated is the record of the certificates, passwords and other random values that a chart made for one cluster.
type Generated struct {
	Values []Value `json:"values,omitempty"`
	Pins   []Pin   `json:"pins,omitempty"`
	// Legacy marks a record of version 1, whose values have only a site and a result.
	Legacy bool `json:"-"`
}

// Value is what one call of a template function returned.
type Value struct {
	// Site is a hash of the template file, the function and its arguments, with a count of such calls.
	Site string `json:"site"`
	Func string `json:"func,omitempty"`
	// Args is a hash of the function and its arguments. It is empty for a random string, which outlives both.
	Args   string          `json:"args,omitempty"`
	Places []Place         `json:"places,omitempty"`
	Result json.RawMessage `json:"result"`
}

// Place is where in the objects a value is.
type Place struct {
	// Field names an object and a path.
	Field string `json:"field"`
	// Mark tells the values of one text apart.
	Mark string `json:"mark,omitempty"`
}

// Pin keeps the text of a Secret's field from which no value could be recovered.
type Pin struct {
	// Fields are the names of that one field, as a Place has them.
	Fields []string `json:"fields"`
	// Rendered is a hash of the text that the chart renders there.
	Rendered string `json:"rendered"`
	// Text is in base64.
	Text string `json:"text"`
}

// KeyPair is the Result of a function that makes a certificate. Key is empty if it could not be recovered.
type KeyPair struct {
	Cert string `json:"Cert"`
	Key  string `json:"Key"`
}

// Pack returns the record as it is stored, which is "" when it is empty.
func (g Generated) Pack() (string, error) {
	if len(g.Values)+len(g.Pins) == 0 {
		return "", nil
	}
	prefix, text, err := g.encode()
	if err != nil {
		return "", err
	}
	packed := prefix + strings.TrimPrefix(Pack(text), packedPrefix)
	if len(packed) > maxGeneratedBytes || len(text) > maxGeneratedText {
		return "", fmt.Errorf("the chart generates %d KiB of certificates and random values, and only %d KiB can be remembered: supply some as values",
			len(text)>>10, maxGeneratedBytes>>10)
	}
	return packed, nil
}

func (g Generated) encode() (prefix string, text []byte, err error) {
	if !g.Legacy {
		text, err = json.Marshal(g)
		return generatedPrefix, text, err
	}
	bySite := map[string]json.RawMessage{}
	for _, value := range g.Values {
		bySite[value.Site] = value.Result
	}
	text, err = json.Marshal(bySite)
	return packedPrefix, text, err
}

// UnpackGenerated reads a record of either version.
func UnpackGenerated(packed string) (Generated, error) {
	if packed == "" {
		return Generated{}, nil
	}
	if rest, current := strings.CutPrefix(packed, generatedPrefix); current {
		return Unpack[Generated](packedPrefix+rest, maxGeneratedText)
	}
	bySite, err := Unpack[map[string]json.RawMessage](packed, maxGeneratedText)
	record := Generated{Legacy: true}
	for _, site := range slices.Sorted(maps.Keys(bySite)) {
		record.Values = append(record.Values, Value{Site: site, Result: bySite[site]})
	}
	return record, err
}

// GeneratedTexts returns the secret texts of a record, sorted. One that cannot be read has none.
func GeneratedTexts(packed string) []string {
	record, err := UnpackGenerated(packed)
	if err != nil {
		return nil
	}
	var texts []string
	for _, value := range record.Values {
		texts = append(texts, value.Secret())
	}
	for _, pin := range record.Pins {
		if text, err := base64.StdEncoding.DecodeString(pin.Text); err == nil {
			texts = append(texts, string(text))
		}
	}
	slices.Sort(texts)
	return slices.DeleteFunc(slices.Compact(texts), func(text string) bool { return text == "" })
}

// Secret returns the random string, hash or private key. It is empty for a time or a number.
func (v Value) Secret() string {
	var pair KeyPair
	if json.Unmarshal(v.Result, &pair) == nil {
		return pair.Key
	}
	var text string
	if json.Unmarshal(v.Result, &text) != nil || v.Func == "now" || v.Func == "ago" || v.Func == "" && isTime(text) {
		return ""
	}
	return text
}

func isTime(text string) bool {
	_, notInstant := time.Parse(time.RFC3339, text)
	_, notLength := time.ParseDuration(text)
	return notInstant == nil || notLength == nil
}
