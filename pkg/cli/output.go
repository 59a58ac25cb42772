package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/berth-addon/berth/pkg/manifest"
)

// format is a value of --output. The zero value is text for people.
type format string

const (
	jsonFormat format = "json"
	yamlFormat format = "yaml"
	wideFormat format = "wide"
)

// outputFlag is --output.
type outputFlag struct {
	format  format
	allowed []string
}

func (o *outputFlag) bind(cmd *cobra.Command, more ...format) {
	for _, f := range append([]format{jsonFormat, yamlFormat}, more...) {
		o.allowed = append(o.allowed, string(f))
	}
	cmd.Flags().VarP(o, "output", "o", "the output format: "+strings.Join(o.allowed, ", "))
	complete(cmd, "output", cobra.FixedCompletions(o.allowed, cobra.ShellCompDirectiveNoFileComp))
}

func (o *outputFlag) String() string { return string(o.format) }

func (o *outputFlag) Type() string { return "format" }

func (o *outputFlag) Set(value string) error {
	if !slices.Contains(o.allowed, value) {
		return fmt.Errorf("use one of %s", strings.Join(o.allowed, ", "))
	}
	o.format = format(value)
	return nil
}

func (o *outputFlag) structured() bool {
	return o.format == jsonFormat || o.format == yamlFormat
}

// encode writes the value as JSON or YAML.
func (o *outputFlag) encode(out io.Writer, value any) error {
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err := encoder.Encode(value)
	text := escapeJSON(buffer.String())
	if err == nil && o.format == yamlFormat {
		text, err = yaml.JSONToYAML(text)
	}
	if err == nil {
		_, err = out.Write(text)
	}
	return err
}

// encodeObjects writes them as kubectl apply reads them.
func (o *outputFlag) encodeObjects(out io.Writer, objs []*unstructured.Unstructured) error {
	if o.format == yamlFormat {
		return manifest.Encode(out, objs)
	}
	list := &unstructured.UnstructuredList{Object: map[string]any{"apiVersion": "v1", "kind": "List"}}
	for _, obj := range objs {
		list.Items = append(list.Items, *obj)
	}
	return o.encode(out, list)
}

// escapeJSON escapes the characters that JSON allows in a string although a terminal acts on them.
func escapeJSON(text string) []byte {
	var out []byte
	for _, r := range text {
		if r != '\n' && actsOnTerminal(r) {
			out = fmt.Appendf(out, `\u%04x`, r)
		} else {
			out = utf8.AppendRune(out, r)
		}
	}
	return out
}
