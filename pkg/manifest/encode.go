package manifest

import (
	"bufio"
	"errors"
	"fmt"
	"io"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/berth-addon/berth/internal/yamlnode"
)

// Encode writes the objects as a YAML stream with sorted keys. Strings stay strings for readers
// of both YAML 1.1 and 1.2.
func Encode(w io.Writer, objs []*unstructured.Unstructured) error {
	// The buffer keeps its first error for Flush.
	out := bufio.NewWriter(w)
	for i, obj := range objs {
		if i > 0 {
			_, _ = out.WriteString("---\n")
		}
		// One encoder for all would keep every event of the stream in memory.
		encoder := yaml.NewEncoder(out)
		encoder.SetIndent(2)
		encoder.CompactSeqIndent()
		if err := errors.Join(encoder.Encode(yamlnode.Of(obj.Object)), encoder.Close()); err != nil {
			return fmt.Errorf("write %s: %w", IDOf(obj), err)
		}
	}
	return out.Flush()
}
