package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/berth-addon/berth/pkg/fleet"
	"github.com/berth-addon/berth/pkg/manifest"
	"github.com/berth-addon/berth/pkg/plan"
)

func newRender(connection *connection) *cobra.Command {
	s := &subject{connection: connection}
	var namespace string
	cmd := &cobra.Command{
		Use:   "render",
		Short: "Print the objects that a cluster would get",
		Long: "Render prints the install Namespace and then the addon's objects, as the controller would send them, but for the mark of whose they are.\n" +
			"It reads the hub only when --cluster is given without -f. Objects that the files lack are assumed.",
		Example: `  # VolSync in a namespace of your choice, with no hub
  berth render --namespace team-blue

  # What a config would give
  berth render -f config.yaml

  # What a cluster of the hub gets
  berth render --addon ./addon.yaml --cluster cluster1`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := checkNames(cmd, "namespace"); err != nil {
				return err
			}
			c, err := s.installation(cmd)
			if err != nil {
				return err
			}
			if namespace != "" {
				if !c.Addon.Namespace.Allows(namespace) {
					return fmt.Errorf("%s may not run in namespace %s; choose %s or one of %s",
						c.Addon.Name, namespace, c.Addon.Namespace.Default, strings.Join(c.Addon.Namespace.Allowed, ", "))
				}
				c = c.In(namespace)
			}
			intent, trouble := fleet.NewPlanner().Intend(c.Snapshot)
			if trouble != nil {
				return trouble
			}
			warn(cmd, intent.To.Notices...)
			warn(cmd, intent.Warnings...)
			if namespace != "" && intent.To.Namespace != namespace {
				warn(cmd, fmt.Sprintf("--namespace is not applied: the addon runs in %s, %s.", intent.To.Namespace, intent.To.Why))
			}
			objs, err := objectsOf(intent)
			if err != nil {
				return err
			}
			return manifest.Encode(cmd.OutOrStdout(), objs)
		},
	}
	s.bind(cmd, "hub objects", "the cluster to render for: one of the files', or else one of the hub's")
	cmd.Flags().StringVarP(&namespace, "namespace", "n", "", "the namespace to render for, whatever the configuration says")
	return cmd
}

// objectsOf leaves out a fixed namespace, which Berth does not create.
func objectsOf(intent plan.Intent) ([]*unstructured.Unstructured, error) {
	var objs []*unstructured.Unstructured
	if !intent.To.Fixed {
		namespace := &unstructured.Unstructured{Object: map[string]any{"apiVersion": "v1", "kind": "Namespace"}}
		namespace.SetName(intent.To.Namespace)
		if labels := intent.NamespaceLabels(); len(labels) > 0 {
			namespace.SetLabels(labels)
		}
		if annotations := intent.NamespaceAnnotations(); len(annotations) > 0 {
			namespace.SetAnnotations(annotations)
		}
		objs = append(objs, namespace)
	}
	for _, item := range intent.Items {
		obj, err := item.Object()
		if err != nil {
			return nil, fmt.Errorf("decode %s: %w", item.ID, err)
		}
		objs = append(objs, obj)
	}
	return objs, nil
}
