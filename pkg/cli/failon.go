package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/berth-addon/berth/pkg/fleet"
)

// errRisk ends a plan that has said which of --fail-on it found.
var errRisk = errors.New("the plan has what --fail-on names")

// failOnFlag is --fail-on.
type failOnFlag struct {
	risks []fleet.Risk
}

func riskNames(risks []fleet.Risk) (names []string) {
	for _, risk := range risks {
		names = append(names, string(risk))
	}
	return names
}

func (f *failOnFlag) bind(cmd *cobra.Command) {
	names := riskNames(fleet.Risks())
	cmd.Flags().Var(f, "fail-on", "exit 3 if the plan has, or cannot rule out, any of these: "+strings.Join(names, ","))
	complete(cmd, "fail-on", cobra.FixedCompletions(names, cobra.ShellCompDirectiveNoFileComp))
}

func (f *failOnFlag) Type() string { return "list" }

func (f *failOnFlag) String() string { return strings.Join(riskNames(f.risks), ",") }

// Set refuses an empty value too, or an unset shell variable would turn the check off.
func (f *failOnFlag) Set(value string) error {
	for name := range strings.SplitSeq(value, ",") {
		risk := fleet.Risk(strings.TrimSpace(name))
		if !slices.Contains(fleet.Risks(), risk) {
			return fmt.Errorf("use any of %s, with commas between", strings.Join(riskNames(fleet.Risks()), ", "))
		}
		if !slices.Contains(f.risks, risk) {
			f.risks = append(f.risks, risk)
		}
	}
	return nil
}

// check names on standard error each risk that the forecast runs.
func (f *failOnFlag) check(cmd *cobra.Command, forecast fleet.Forecast) (err error) {
	for _, risk := range f.risks {
		for _, one := range forecast.All() {
			if clusters := one.Running(risk); len(clusters) > 0 {
				newScreen(cmd.ErrOrStderr()).linef("%s: --fail-on %s: %s on %s", cmd.Root().DisplayName(), risk, one.Addon, few(clusters))
				err = errRisk
			}
		}
	}
	return err
}
