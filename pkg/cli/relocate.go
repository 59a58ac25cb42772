package cli

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/berth-addon/berth/pkg/manifest"
	"github.com/berth-addon/berth/pkg/relocate"
)

func newRelocate() *cobra.Command {
	var files fileFlag
	var options relocate.Options
	cmd := &cobra.Command{
		Use:   "relocate --from NAMESPACE --to NAMESPACE",
		Short: "Move manifests, and their references to each other, to another namespace",
		Long: "Relocate is a filter: objects in, objects out, in the same order. What it leaves in doubt goes to standard error.\n" +
			"It reads standard input unless -f is given, and needs no cluster.",
		Example: `  # A chart that hard-codes kube-system
  helm template ./chart -n kube-system --include-crds | berth relocate --from kube-system --to team-blue

  # A folder of manifests
  berth relocate --from monitoring --to team-blue -f ./deploy`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := checkNames(cmd, "from", "to"); err != nil {
				return err
			}
			if len(files.paths) == 0 {
				files.paths = []string{stdinPath}
			}
			objs, err := files.manifests(cmd)
			if err != nil {
				return err
			}
			if len(objs) == 0 {
				return errNoObjects
			}
			result := relocate.Relocate(objs, options)
			secrets := secretsOf(append(objs, result.Objects...))
			for _, doubt := range result.Warnings {
				doubt.Path, doubt.Message = secrets.Hide(doubt.Path), secrets.Hide(doubt.Message)
				warn(cmd, doubt.String())
			}
			return manifest.Encode(cmd.OutOrStdout(), result.Objects)
		},
	}
	files.bind(cmd, "manifests")
	cmd.Flags().StringVar(&options.From, "from", "", "the namespace that the manifests were written for")
	cmd.Flags().StringVar(&options.To, "to", "", "the namespace to move them to")
	cobra.CheckErr(cmp.Or(cmd.MarkFlagRequired("from"), cmd.MarkFlagRequired("to")))
	return cmd
}
