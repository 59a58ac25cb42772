package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/berth-addon/berth/internal/hubapi"
	"github.com/berth-addon/berth/pkg/plan"
)

type retryFlags struct {
	installationFlags
	all, rollback bool
}

func newRetry(connection *connection) *cobra.Command {
	f := &retryFlags{}
	cmd := &cobra.Command{
		Use:   "retry",
		Short: "Try a failed change again, or apply an addon's objects again at once",
		Long: "Retry asks the manager to try a failed install, upgrade, move or hook again. Where nothing has failed, the cluster applies\n" +
			"every object again, which repairs what was changed by hand. Without --cluster, --selector or --all it covers only what has failed.",
		Example: `  # Wherever this addon has failed
  berth retry --addon volsync

  # Repair one cluster's objects now
  berth retry --addon volsync --cluster cluster1

  # Go back although data may have been migrated
  berth retry --addon ledger --cluster cluster1 --rollback`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := checkNames(cmd, "cluster"); err != nil {
				return err
			}
			if f.rollback && (len(f.addons) == 0 || !f.chosen()) {
				return usagef("--rollback can run an old version on newer data, so it needs --addon, and --cluster, --selector or --all")
			}
			return f.run(cmd, connection)
		},
	}
	f.bind(cmd, connection, "this cluster, whether or not the addon has failed there")
	flags := cmd.Flags()
	flags.BoolVar(&f.all, "all", false, "every cluster, whether or not the addon has failed there")
	flags.BoolVar(&f.rollback, "rollback", false, "give an unfinished change up, and restore the last healthy objects")
	return cmd
}

// chosen takes an empty selector for none, or an unset shell variable would stand for --all.
func (f *retryFlags) chosen() bool {
	return f.all || f.cluster != "" || f.selector.String() != ""
}

func (f *retryFlags) run(cmd *cobra.Command, connection *connection) error {
	query, err := f.query()
	if err != nil {
		return err
	}
	client, err := connection.reader(cmd.Context())
	if err != nil {
		return err
	}
	survey, addons, err := client.Survey(cmd.Context(), query)
	if err != nil {
		return err
	}
	out, asked := newScreen(cmd.OutOrStdout()), 0
	var errs []error
	for _, row := range survey.Status(addons, f.selector.selector) {
		s := survey.Snapshot(byName(row.Addon), row.Cluster)
		switch done, err := f.ask(cmd.Context(), client.Clients, s, row.State); {
		case err != nil:
			errs = append(errs, fmt.Errorf("%s on %s is left as it is: %w", row.Addon, row.Cluster, err))
		case done != "":
			asked++
			out.linef("%s on %s: %s", row.Addon, row.Cluster, done)
		}
	}
	switch {
	case asked > 0 || len(errs) > 0:
		return errors.Join(append(errs, out.err)...)
	case f.rollback:
		return errors.New("there is no unfinished change with last healthy objects to go back to; to undo a finished one, restore the earlier configuration")
	case f.chosen():
		return errors.New("no installation found; check the names with berth status")
	}
	out.linef("Nothing has failed. To apply the objects again all the same, pass --cluster, --selector or --all.")
	return out.err
}

// ask makes the request for one installation, and says which. That is "" for none.
func (f *retryFlags) ask(ctx context.Context, clients *hubapi.Clients, s plan.Snapshot, state plan.State) (string, error) {
	switch {
	case f.rollback && s.Installed() && s.CanGoBack():
		return "asked to go back", request(ctx, clients, s, plan.RollbackAnnotation)
	case f.rollback:
	case s.Installed() && state == plan.Degraded:
		return "asked to try again", request(ctx, clients, s, plan.RetryAnnotation)
	case s.Installed() && f.chosen():
		return "asked to apply its objects again", request(ctx, clients, s, plan.RetryAnnotation)
	case !s.Installed() && len(s.FailedDeleteHooks()) > 0:
		seen := s.FailedDeleteHooks()[0]
		return "the failed delete hook runs again", clients.Metadata.Resource(hubapi.Works).Namespace(s.Cluster).
			Delete(ctx, seen.Name, metav1.DeleteOptions{Preconditions: &metav1.Preconditions{UID: &seen.UID}})
	}
	return "", nil
}

func request(ctx context.Context, clients *hubapi.Clients, s plan.Snapshot, annotation string) error {
	patch, err := json.Marshal(metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{
		Annotations: map[string]string{annotation: time.Now().UTC().Format(time.RFC3339Nano)},
	}})
	if err == nil {
		_, err = clients.Metadata.Resource(hubapi.Addons).Namespace(s.Cluster).Patch(ctx, s.Addon.Name, types.MergePatchType, patch, metav1.PatchOptions{})
	}
	return err
}
