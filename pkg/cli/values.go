package cli

import (
	"encoding/json"
	"strings"

	"github.com/spf13/cobra"

	"github.com/berth-addon/berth/internal/redact"
	"github.com/berth-addon/berth/pkg/fleet"
	"github.com/berth-addon/berth/pkg/plan"
)

// widestValue keeps one long value from pushing every origin off the screen.
const widestValue = 48

// explainedValues is the output of explain --values.
type explainedValues struct {
	Values []plan.Value `json:"values"`
	// Absent names the optional facts, objects and keys that the cluster goes without.
	Absent []string `json:"absent,omitempty"`
}

func explainValues(cmd *cobra.Command, c fleet.Case, output outputFlag) error {
	values, absent, trouble := c.Values()
	switch {
	case trouble != nil:
		return trouble
	case output.structured():
		return output.encode(cmd.OutOrStdout(), explainedValues{append([]plan.Value{}, values...), absent})
	}
	s := newScreen(cmd.OutOrStdout())
	rows := [][]span{cells("PATH", "VALUE", "FROM")}
	for _, v := range values {
		rows = append(rows, cells(v.Path, brief(v.Value), v.From))
	}
	if len(values) == 0 {
		s.linef("%s has no values.", c.Addon.Name)
	} else {
		(&table{screen: s}).print(rows)
	}
	for _, source := range absent {
		s.linef("Optional and absent: %s.", source)
	}
	return s.err
}

// brief writes a value as JSON, which tells "1" from 1.
func brief(value any) string {
	if value == redact.Hidden {
		return redact.Hidden
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // It was decoded from JSON.
	runes := []rune(strings.TrimSpace(text.String()))
	if len(runes) > widestValue {
		return string(runes[:widestValue-3]) + "..."
	}
	return string(runes)
}
