package redact

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
)

// InManifest returns the values of a Secret, given as JSON. Any other object has none.
func InManifest(raw []byte) []string {
	var object map[string]any
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	_ = decoder.Decode(&object) // What is no object has no values.
	return InObject(object)
}

// InObject returns the values of a Secret. Those that a cluster would refuse count too, since it quotes them.
func InObject(object map[string]any) []string {
	if object["kind"] != "Secret" || object["apiVersion"] != "v1" {
		return nil
	}
	values := Texts(object["stringData"])
	for _, text := range Texts(object["data"]) {
		if plain, err := base64.StdEncoding.DecodeString(text); err == nil {
			text = string(plain)
		}
		values = append(values, text)
	}
	return values
}

// Texts returns the strings and numbers in a decoded document.
func Texts(document any) (texts []string) {
	walk("", document, func(_, text string) { texts = append(texts, text) })
	return texts
}

var suggestive = regexp.MustCompile(`(?i)pass(word|wd|phrase)|secret|token|key|credential`)

// Suspects returns those of a document's texts whose path suggests a secret. They stand in for Secrets that could not be rendered.
func Suspects(document any) (texts []string) {
	walk("", document, func(path, text string) {
		if suggestive.MatchString(path) {
			texts = append(texts, text)
		}
	})
	return texts
}

func walk(path string, value any, visit func(path, text string)) {
	switch value := value.(type) {
	case nil, bool:
	case map[string]any:
		for key, child := range value {
			walk(path+"."+key, child, visit)
		}
	case []any:
		for _, child := range value {
			walk(path, child, visit)
		}
	case float64:
		// A template prints a large one with an exponent, unless it converts it first.
		visit(path, strconv.FormatFloat(value, 'f', -1, 64))
		visit(path, fmt.Sprint(value))
	default:
		visit(path, fmt.Sprint(value))
	}
}
