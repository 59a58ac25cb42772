package stored

import "encoding/json"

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
