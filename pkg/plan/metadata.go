package plan

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/berth-addon/berth/pkg/guard"
)

// withheld says what a namespace that Berth did not create goes without, and how to add it by hand. It is "" for nothing.
func withheld(record guard.Record) string {
	labels, annotations := record.Withheld()
	var commands []string
	if len(labels) > 0 {
		commands = append(commands, kubectl("label", record.Namespace, labels))
	}
	if len(annotations) > 0 {
		commands = append(commands, kubectl("annotate", record.Namespace, annotations))
	}
	if len(commands) == 0 {
		return ""
	}
	return fmt.Sprintf("The addon's labels and annotations are not put on namespace %s, which Berth did not create: they could loosen its rules or stop other Pods. "+
		"If they suit all that runs there, add them on the managed cluster: `%s`.", record.Namespace, strings.Join(commands, " && "))
}

func kubectl(verb, namespace string, pairs map[string]string) string {
	words := []string{"kubectl", verb, "namespace", namespace, "--overwrite"}
	for _, key := range slices.Sorted(maps.Keys(pairs)) {
		words = append(words, quoted(key+"="+pairs[key]))
	}
	return strings.Join(words, " ")
}
