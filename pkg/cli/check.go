package cli

import (
	"github.com/spf13/cobra"

	"github.com/berth-addon/berth/internal/sandbox"
	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/check"
)

var severityColours = map[check.Severity]colour{check.Error: red, check.Warning: yellow}

// checkReport is what check prints as JSON or YAML.
type checkReport struct {
	Addon    string          `json:"addon"`
	Findings []check.Finding `json:"findings"`
}

func newCheck(connection *connection) *cobra.Command {
	var output outputFlag
	var strict bool
	cmd := &cobra.Command{
		Use:   "check PATH|NAME",
		Short: "Find what will not work in an addon definition, a chart, a manifest folder or an addon of the hub",
		Long:  "Check renders the addon and lists what will not work or is in doubt, each with its fix. It exits 1 if anything will not work.",
		Example: `  berth check ./chart

  # In CI, fail on warnings too
  berth check addon.yaml --strict`,
		Args: cobra.ExactArgs(1),
		ValidArgsFunction: func(cmd *cobra.Command, args []string, prefix string) ([]cobra.Completion, cobra.ShellCompDirective) {
			if len(args) > 0 {
				return nil, cobra.ShellCompDirectiveNoFileComp
			}
			return connection.completeAddons(cmd, args, prefix)
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			a, err := connection.addonAt(cmd, args[0])
			if err != nil {
				return err
			}
			report := checkReport{Addon: a.Name, Findings: findingsOf(a)}
			if output.structured() {
				err = output.encode(cmd.OutOrStdout(), report)
			} else {
				err = report.print(newScreen(cmd.OutOrStdout()))
			}
			if err == nil && (report.count(check.Error) > 0 || strict && report.count(check.Warning) > 0) {
				return errFindings
			}
			return err
		},
	}
	output.bind(cmd)
	cmd.Flags().BoolVar(&strict, "strict", false, "exit 1 on warnings too")
	return cmd
}

// findingsOf does not search for secrets when the check could not run, since that would take another render.
func findingsOf(a *addon.Addon) []check.Finding {
	findings, err := sandbox.ForCommand().Check(a)
	if err != nil {
		return []check.Finding{check.Unrendered(a, err)}
	}
	return withoutSecrets(a, findings)
}

func (r checkReport) count(severity check.Severity) int {
	n := 0
	for _, finding := range r.Findings {
		if finding.Severity == severity {
			n++
		}
	}
	return n
}

func (r checkReport) print(s *screen) error {
	for _, finding := range r.Findings {
		s.line(span{severityColours[finding.Severity], string(finding.Severity)}, span{text: ": " + finding.Object})
		s.linef("  %s", finding.Message)
		if finding.Fix != "" {
			s.linef("  Fix: %s", finding.Fix)
		}
		s.line()
	}
	s.linef("%s: %s, %s, %s", r.Addon, count(r.count(check.Error), "error"), count(r.count(check.Warning), "warning"), count(r.count(check.Info), "note"))
	return s.err
}
