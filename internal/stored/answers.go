package stored

import (
	"encoding/json"
	"fmt"
)

// maxAnswerBytes leaves room for the generated values and a backup in a work's annotations.
const maxAnswerBytes = 48 << 10

// Question is what a chart asks of its cluster. With a name it is a lookup, and without one it asks for an API, or a kind of it.
type Question struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind,omitempty"`
	Namespace  string `json:"namespace,omitempty"`
	Name       string `json:"name,omitempty"`
}

// Answer is what the cluster said.
type Answer struct {
	Question
	// Found is true when it serves the API, or has the object.
	Found  bool            `json:"found,omitempty"`
	Object json.RawMessage `json:"object,omitempty"`
	// Partial is true when the object is too large to be read, and Object has no more than its metadata.
	Partial bool `json:"partial,omitempty"`
}

// PackAnswers returns the answers as they are stored, which is "" for none.
func PackAnswers(answers []Answer) (string, error) {
	if len(answers) == 0 {
		return "", nil
	}
	text, _ := json.Marshal(answers) // Each object has been through a JSON codec already.
	packed := Pack(text)
	if len(packed) > maxAnswerBytes {
		return "", fmt.Errorf("the objects that the chart looks up take %d KiB when compressed, and only %d KiB can be remembered: supply some as values",
			len(packed)>>10, maxAnswerBytes>>10)
	}
	return packed, nil
}

// UnpackAnswers reads what PackAnswers wrote.
func UnpackAnswers(packed string) ([]Answer, error) {
	if packed == "" {
		return nil, nil
	}
	return Unpack[[]Answer](packed, maxManifestBytes)
}
