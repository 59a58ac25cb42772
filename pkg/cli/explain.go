package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/berth-addon/berth/internal/origin"
	"github.com/berth-addon/berth/pkg/fleet"
	"github.com/berth-addon/berth/pkg/installns"
)

func newExplain(connection *connection) *cobra.Command {
	s := &subject{connection: connection}
	var output outputFlag
	var values bool
	cmd := &cobra.Command{
		Use:   "explain",
		Short: "Say which namespace an addon gets, why, and how to change it",
		Long: "Explain shows each source of the namespace, whether anyone chose it, the cleanup policy and the commands that would change them.\n" +
			"It reads the hub only when --cluster is given without -f. Objects that the files lack are assumed.",
		Example: `  # A cluster of the hub
  berth explain --cluster cluster1

  # Where each of its values comes from
  berth explain --addon ./addon.yaml --cluster cluster1 --values

  # A new install with this config, with no hub
  berth explain -f config.yaml -o json

  # A stored config; its managed fields are part of the evidence
  kubectl get addondeploymentconfig fast -n cluster1 -o yaml --show-managed-fields | berth explain -f -`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			c, err := s.installation(cmd)
			if err != nil {
				return err
			}
			if values {
				return explainValues(cmd, c, output)
			}
			e, trouble := c.Explain()
			if trouble != nil {
				return trouble
			}
			if len(s.files.paths) > 0 {
				warnOfHiddenEvidence(cmd, c)
			}
			if output.structured() {
				warn(cmd, e.Notices...)
				return output.encode(cmd.OutOrStdout(), e)
			}
			return printExplanation(newScreen(cmd.OutOrStdout()), e)
		},
	}
	s.bind(cmd, "hub objects", "the cluster to explain: one of the files', or else one of the hub's")
	output.bind(cmd)
	cmd.Flags().BoolVar(&values, "values", false, "list the chart's values instead, each with where it came from; those of Secrets are hidden")
	return cmd
}

func warnOfHiddenEvidence(cmd *cobra.Command, c fleet.Case) {
	for ref, config := range c.Configs {
		if config.UID != "" && len(config.ManagedFields) == 0 && config.Spec.AgentInstallNamespace == installns.CRDDefault {
			warn(cmd, fmt.Sprintf("AddOnDeploymentConfig %s/%s has no managedFields, so the hub may know better. Save it with kubectl get --show-managed-fields.",
				ref.Namespace, ref.Name))
		}
	}
}

func inOrder(origins ...origin.Origin) string {
	names := make([]string, len(origins))
	for i, o := range origins {
		names[i] = o.String()
	}
	return strings.Join(names, ", then ")
}

var chosen = map[installns.Evidence]string{installns.Chosen: "yes", installns.Unset: "no", installns.Undecidable: "cannot tell"}

func printExplanation(s *screen, e fleet.Explanation) error {
	facts := [][]span{{{text: "Namespace:"}, {bold, e.Namespace}}, cells("Why:", e.Message), cells("Chosen:", chosen[e.Evidence])}
	if e.Running != "" {
		facts = append(facts, cells("Runs now in:", e.Running))
	}
	facts = append(facts, cells("Cleanup:", fmt.Sprintf("%s, from %s", e.Policy.Value, e.Policy.Source)))
	facts = append(facts, cells("Objects from:", inOrder(e.Origins.Content)), cells("Values from:", inOrder(e.Origins.Values...)))
	if len(e.Origins.Settings) > 0 {
		facts = append(facts, cells("Settings from:", inOrder(e.Origins.Settings...)))
	}
	if e.Fate != nil {
		facts = append(facts, cells("On uninstall:", e.Fate.String()))
	}
	for _, notice := range e.Notices {
		facts = append(facts, []span{{text: "Note:"}, {yellow, notice}})
	}
	(&table{screen: s}).print(facts)

	s.line()
	s.linef("Sources, in order; the last one decided:")
	var sources [][]span
	for i, considered := range e.Considered {
		sources = append(sources, cells(fmt.Sprintf("  %d. %s", i+1, considered.Source), considered.Finding))
	}
	(&table{screen: s}).print(sources)

	for _, lever := range e.Levers {
		s.line()
		s.linef("To %s:", lever.Aim)
		for _, command := range lever.Commands {
			s.linef("  %s", command)
		}
	}
	return s.err
}
