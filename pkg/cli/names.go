package cli

import (
	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/validation"
)

// checkNames checks the flags that name a cluster or a namespace. One that is given must not be
// empty either, or an unset shell variable would widen the command to the fleet.
func checkNames(cmd *cobra.Command, flags ...string) error {
	for _, name := range flags {
		flag := cmd.Flag(name)
		if value := flag.Value.String(); (flag.Changed || value != "") && len(validation.IsDNS1123Label(value)) > 0 {
			return usagef("--%s %q is not a valid name; use at most 63 lower-case letters, digits and hyphens", name, value)
		}
	}
	return nil
}

func addonNameFirst(_ *cobra.Command, args []string) error {
	if len(validation.IsDNS1123Label(args[0])) > 0 {
		return usagef("%q is not the name of an addon; use at most 63 lower-case letters, digits and hyphens", args[0])
	}
	return nil
}
