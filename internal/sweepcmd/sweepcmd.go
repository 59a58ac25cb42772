// Package sweepcmd is the command line of the cleanup Job, for berth and for programs that are built on it.
package sweepcmd

import (
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/client-go/rest"

	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/guard"
	"github.com/berth-addon/berth/pkg/sweep"
)

// New returns the command. connect finds the managed cluster, and usagef makes the error for a wrong flag.
func New(connect func() (*rest.Config, error), usagef func(format string, args ...any) error) *cobra.Command {
	var order guard.Order
	var leftovers []string
	var patience time.Duration
	cmd := &cobra.Command{
		Use:   "sweep",
		Short: "Delete a namespace if Berth created it and it is empty (what the cleanup Job runs)",
		Long: "This command runs on a managed cluster, in the Job that the controller sends there. It deletes the namespace only if\n" +
			"its marker and UID match, the order has not expired, and no type of object has anything foreign in it.\n" +
			guard.FilledVariable + " may list the UIDs of the chart's own objects that have lost their owner reference.",
		Example: "  berth sweep --namespace team-blue --marker MARKER --uid UID --expires 2030-01-01T00:00:00Z --job berth-sweep-1",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			for _, text := range leftovers {
				parts := strings.SplitN(text, "/", 3)
				if len(parts) != 3 {
					return usagef("--leftover %q is not GROUP/KIND/NAME", text)
				}
				order.Leftovers = append(order.Leftovers, addon.Leftover{Group: parts[0], Kind: parts[1], Name: parts[2]})
			}
			order.Filled = strings.Split(os.Getenv(guard.FilledVariable), ",")
			config, err := connect()
			if err != nil {
				return err
			}
			verdict, err := sweep.Run(cmd.Context(), config, order, patience)
			if verdict.Reason != "" {
				fmt.Fprintln(cmd.OutOrStdout(), verdict.Describe(order.Namespace))
			}
			return err
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&order.Namespace, "namespace", "", "the namespace to look into")
	flags.StringVar(&order.Claim.Marker, "marker", "", "the value that its annotation "+guard.MarkerAnnotation+" must have")
	flags.StringVar(&order.Claim.UID, "uid", "", "the UID that it must have")
	flags.TimeVar(&order.Expires, "expires", time.Time{}, []string{time.RFC3339}, "the time from which nothing is deleted")
	flags.StringVar(&order.Job, "job", "", "the Job, in "+guard.JobNamespace+", to write the result on")
	flags.StringArrayVar(&leftovers, "leftover", nil, "GROUP/KIND/NAME of objects that do not keep the namespace; NAME may be a glob pattern")
	flags.DurationVar(&patience, "patience", time.Minute, "how long to look again while the addon's Pods are still going")
	for _, name := range []string{"namespace", "marker", "uid", "expires", "job"} {
		cobra.CheckErr(cmd.MarkFlagRequired(name))
	}
	return cmd
}
