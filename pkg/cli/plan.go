package cli

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/berth-addon/berth/pkg/fleet"
)

// longestValue keeps a certificate from filling the screen.
const longestValue = 240

var actionColours = map[fleet.Action]colour{fleet.Refused: red, fleet.Uninstall: yellow, fleet.Move: yellow, fleet.Install: green}

type planFlags struct {
	subject
	selector        selectorFlag
	output          outputFlag
	uninstall, diff bool
}

func newPlan(connection *connection) *cobra.Command {
	f := &planFlags{subject: subject{connection: connection}}
	cmd := &cobra.Command{
		Use:   "plan",
		Short: "Show what a change would do to the fleet, without making it",
		Long: "Plan shows where the addon ends up on each cluster once every rollout has finished. It only reads the hub.\n" +
			"Files count as if given to kubectl apply. With no change, it shows what this version of Berth would do.\n" +
			"It exits 1 if any cluster would refuse the change.",
		Example: `  # What an edited config would do, field by field
  berth plan -f config.yaml --diff

  # Which namespaces an uninstall would keep
  berth plan --uninstall -l env=test

  # Before a takeover or an upgrade
  berth plan`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			change, err := f.change(cmd)
			if err != nil {
				return err
			}
			done := progress(cmd, "Planning")
			forecast := change.Predict(time.Now())
			done()
			warn(cmd, forecast.Warnings...)
			if f.output.structured() {
				err = f.output.encode(cmd.OutOrStdout(), forecast)
			} else {
				err = printForecast(newScreen(cmd.OutOrStdout()), forecast, f.output.format == wideFormat)
			}
			if err == nil && forecast.Refusals() > 0 {
				return errFindings
			}
			return err
		},
	}
	f.bind(cmd, "edited hub objects", "only this cluster")
	f.selector.bind(cmd)
	f.output.bind(cmd, wideFormat)
	cmd.Flags().BoolVar(&f.uninstall, "uninstall", false, "plan the deletion of the ManagedClusterAddOns")
	cmd.Flags().BoolVar(&f.diff, "diff", false, "show the fields that change, without the values of Secrets")
	return cmd
}

func (f *planFlags) change(cmd *cobra.Command) (fleet.Change, error) {
	a, err := f.addon(cmd)
	if err != nil {
		return fleet.Change{}, err
	}
	files, err := f.files.hubObjects(cmd)
	if err != nil {
		return fleet.Change{}, err
	}
	before, err := f.survey(cmd, a, !f.uninstall)
	if err != nil {
		return fleet.Change{}, err
	}
	namespace, _, err := f.connection.loader().Namespace()
	if err != nil {
		return fleet.Change{}, fmt.Errorf("read the kubeconfig: %w", err)
	}
	after, err := before.Applied(files, namespace, f.managerNamespace)
	if err != nil {
		return fleet.Change{}, err
	}
	if !after.Knows(a.Name) {
		return fleet.Change{}, unknownAddonError(a.Name)
	}
	warn(cmd, append(before.Warnings, after.Warnings...)...)
	return fleet.Change{
		Addon: a, Before: before.Hub, After: after.Hub, Uninstall: f.uninstall, Cluster: f.cluster, Selector: f.selector.selector, Diff: f.diff,
	}, nil
}

// unknownAddonError is the name of an addon that the hub has no trace of.
type unknownAddonError string

func (e unknownAddonError) Error() string {
	return fmt.Sprintf("the hub has no addon %q; check the context, or list the addons with: kubectl get clustermanagementaddons", string(e))
}

func printForecast(s *screen, forecast fleet.Forecast, wide bool) error {
	if len(forecast.Groups) == 0 {
		s.linef("No cluster in this plan has %s.", forecast.Addon)
		return s.err
	}
	list := few
	if wide {
		list = func(names []string) string { return strings.Join(names, ", ") }
	}
	digits := len(strconv.Itoa(len(forecast.Groups[0].Clusters)))
	indent := strings.Repeat(" ", digits+len(" clusters  "))
	for _, g := range forecast.Groups {
		noun, tint := "clusters", actionColours[g.Action]
		if len(g.Clusters) == 1 {
			noun = "cluster "
		}
		for _, fate := range g.Fates {
			if fate.Unprotected {
				tint = red
			}
		}
		s.line(span{bold, fmt.Sprintf("%*d %s", digits, len(g.Clusters), noun)}, span{text: "  "}, span{tint, g.Summary})
		for _, detail := range details(g, list) {
			s.linef("%s%s", indent, detail)
		}
		printDiff(s, indent, g)
	}
	return s.err
}

func details(g fleet.Group, list func([]string) string) []string {
	var lines []string
	add := func(label string, names []string) {
		if len(names) > 0 {
			lines = append(lines, fmt.Sprintf("%-9s %s", label+":", list(names)))
		}
	}
	add("on", g.Clusters)
	if len(g.Stages) > 0 {
		add("stages", []string{strings.Join(g.Stages, "; ")})
	}
	add("restarts", g.Restarts)
	add("adds", g.Added)
	add("changes", g.Changed)
	add("removes", g.Removed)
	if g.CRDs {
		add("applies", []string{"this version's CRDs"})
	}
	for _, note := range g.Notes {
		add("note", []string{note})
	}
	return lines
}

func printDiff(s *screen, indent string, g fleet.Group) {
	if len(g.Diff) > 0 && g.Example != "" && len(g.Clusters) > 1 {
		s.linef("%sAs on %s; generated values differ on the others:", indent, g.Example)
	}
	for _, object := range g.Diff {
		s.line(span{text: indent}, span{bold, object.Object})
		for _, field := range object.Fields {
			if field.Before != "" {
				s.line(span{text: indent}, span{red, fmt.Sprintf("- %s: %s", field.Path, shorten(field.Before))})
			}
			if field.After != "" {
				s.line(span{text: indent}, span{green, fmt.Sprintf("+ %s: %s", field.Path, shorten(field.After))})
			}
		}
	}
}

func shorten(value string) string {
	if runes := []rune(value); len(runes) > longestValue {
		return fmt.Sprintf("%s... (%d characters; -o json has them all)", string(runes[:longestValue]), len(runes))
	}
	return value
}
