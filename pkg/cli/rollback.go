package cli

import (
	"context"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/json"

	"github.com/berth-addon/berth/internal/enrol"
	"github.com/berth-addon/berth/internal/revision"
	"github.com/berth-addon/berth/pkg/manifest"
)

func newRollback(connection *connection) *cobra.Command {
	var managerNamespace string
	var output outputFlag
	cmd := &cobra.Command{
		Use:   "rollback NAME [REVISION]",
		Short: "Take an addon back to an earlier revision",
		Long: "Rollback writes a revision's spec into its AddonDefinition again. That rolls out by each placement's strategy, and needs no repository.\n" +
			"Without a number it takes the revision that most clusters still run, or else the one before the current.",
		Example: `  berth rollback keda

  # The AddonDefinition of revision 3, for Git
  berth rollback keda 3 -o yaml`,
		Args:              cobra.MatchAll(cobra.RangeArgs(1, 2), addonNameFirst),
		ValidArgsFunction: connection.completeDefined,
		RunE: func(cmd *cobra.Command, args []string) error {
			number, err := revisionNumber(args[1:])
			if err != nil {
				return err
			}
			hub, err := connection.history(cmd, args[0], managerNamespace)
			if err != nil {
				return err
			}
			target, err := hub.Earlier(args[0], number)
			if err != nil {
				return fmt.Errorf("%s is left as it is: %w; see berth history %[1]s", args[0], err)
			}
			if output.structured() {
				return output.encodeObjects(cmd.OutOrStdout(), []*unstructured.Unstructured{withSpecOf(enrol.NewDefinition(target.Definition), target)})
			}
			return rollBack(cmd, hub, target)
		},
	}
	bindManagerNamespace(cmd, &managerNamespace)
	output.bind(cmd)
	cmd.Flag("output").Usage = "print the AddonDefinition as json or yaml, and change nothing"
	return cmd
}

func revisionNumber(args []string) (int64, error) {
	if len(args) == 0 {
		return 0, nil
	}
	number, err := strconv.ParseInt(args[0], 10, 64)
	if err != nil || number < 1 {
		return 0, usagef("%q is not a revision; give a number from the first column of berth history", args[0])
	}
	return number, nil
}

func withSpecOf(definition *unstructured.Unstructured, target revision.Revision) *unstructured.Unstructured {
	var spec map[string]any
	_ = json.Unmarshal(target.Spec, &spec) // It was decoded with its record.
	definition = definition.DeepCopy()
	definition.Object["spec"] = spec
	return definition
}

func rollBack(cmd *cobra.Command, hub *hubView, target revision.Revision) error {
	out, title := newScreen(cmd.OutOrStdout()), fmt.Sprintf("revision %d", target.Number)
	if target.Version != "" {
		title += ", version " + target.Version
	}
	if hub.Definitions[target.Definition].ID == target.ID {
		out.linef("AddonDefinition %s is already at %s.", target.Definition, title)
		return out.err
	}
	existing := hub.Definition(target.Definition)
	if err := restore(cmd.Context(), hub, existing, target); err != nil {
		return err
	}
	if existing != nil && !enrol.Made(existing) {
		warn(cmd, fmt.Sprintf("If %s is applied from Git or a file, change it there too; -o yaml prints it.", manifest.IDOf(existing)))
	}
	out.linef("AddonDefinition %s is back at %s. Follow the rollout with: %s status --addon %s --watch", target.Definition, title, cmd.Root().DisplayName(), target.Addon)
	return out.err
}

// restore creates a definition that has been deleted.
func restore(ctx context.Context, hub *hubView, existing *unstructured.Unstructured, target revision.Revision) error {
	if existing == nil {
		return write(ctx, hub.client.Dynamic, enrol.Write{After: withSpecOf(enrol.NewDefinition(target.Definition), target)}, nil)
	}
	if owner := hub.Definitions[target.Definition].Addon; owner != target.Addon {
		return fmt.Errorf("AddonDefinition %s is left as it is: it now defines the addon %s", target.Definition, owner)
	}
	return write(ctx, hub.client.Dynamic, enrol.Write{Before: existing, After: withSpecOf(existing, target)}, nil)
}
