package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/berth-addon/berth/internal/enrol"
	"github.com/berth-addon/berth/internal/revision"
	"github.com/berth-addon/berth/pkg/check"
	"github.com/berth-addon/berth/pkg/manifest"
	"github.com/berth-addon/berth/pkg/source"
	"github.com/berth-addon/berth/pkg/volsync"
)

func newAdd(connection *connection) *cobra.Command {
	f := &addFlags{connection: connection}
	cmd := &cobra.Command{
		Use:   "add NAME",
		Short: "Put a chart on a fleet, or upgrade one",
		Long: "Add checks the chart, and creates an AddonDefinition, an AddOnDeploymentConfig and a ClusterManagementAddOn for it.\n" +
			"Run again, it changes only what its flags name. It never writes an object that it did not create, and never takes a placement away.",
		Example: `  berth add keda --repository https://kedacore.github.io/charts --chart keda --version 2.17.0 \
    --namespace keda --placement default/production --canary canary

  # Upgrade it
  berth add keda --version 2.17.2

  # Objects for Git
  berth add podinfo --chart oci://ghcr.io/stefanprodan/charts/podinfo --placement default/all -f values.yaml -o yaml`,
		Args:              cobra.MatchAll(cobra.ExactArgs(1), addonNameFirst),
		ValidArgsFunction: connection.completeDefined,
		RunE: func(cmd *cobra.Command, args []string) error {
			if args[0] == volsync.Name {
				return usagef("%s is built in; give the chart another name", volsync.Name)
			}
			err := f.parse(cmd, args[0])
			if err == nil {
				err = f.run(cmd)
			}
			if errors.As(err, new(enrol.IncompleteError)) {
				return usageError{err}
			}
			return err
		},
	}
	f.bind(cmd)
	return cmd
}

func (f *addFlags) run(cmd *cobra.Command) error {
	if f.output.structured() {
		objects, err := f.request.Apply(enrol.Objects{})
		if err == nil {
			_, err = f.check(cmd, objects, nil)
		}
		if err != nil {
			return err
		}
		return f.output.encodeObjects(cmd.OutOrStdout(), objects.List())
	}
	client, err := f.connection.reader(cmd.Context())
	if err != nil {
		return err
	}
	before, err := existingObjects(cmd.Context(), client, f.request)
	if err != nil {
		return err
	}
	after, err := f.request.Apply(before)
	if err == nil {
		err = checkPlacements(cmd, client, f.request, after)
	}
	if err != nil {
		return err
	}
	version, err := f.check(cmd, after, before.Definition)
	if err != nil {
		return err
	}
	out := newScreen(cmd.OutOrStdout())
	if err := writeAll(cmd.Context(), client.Dynamic, enrol.Writes(before, after), out); err != nil {
		return err
	}
	out.linef("Follow %s with: %s status --addon %s --watch", strings.TrimSpace(f.request.Name+" "+version), cmd.Root().DisplayName(), f.request.Name)
	return out.err
}

// check downloads and checks a definition that is new or has changed, pins its version, and returns that.
func (f *addFlags) check(cmd *cobra.Command, objects enrol.Objects, was *unstructured.Unstructured) (version string, _ error) {
	if f.request.Version == "" && !(enrol.Write{Before: was, After: objects.Definition}).Changes() {
		return "", nil
	}
	spec, err := revision.Of(objects.Definition)
	if err != nil {
		return "", err
	}
	done := progress(cmd, "Checking the chart")
	resolved, err := revision.Store{}.Obtain(cmd.Context(), spec, nil, revision.Pin{}, source.Fetch)
	done()
	if err != nil {
		return "", fmt.Errorf("%s is left as it is: %w", f.request.Name, err)
	}
	if was == nil || f.request.Version != "" {
		enrol.Pin(objects.Definition, resolved.Version)
	}
	a := *resolved.Loaded
	if objects.Config != nil {
		a.Namespace.Default, _, _ = unstructured.NestedString(objects.Config.Object, "spec", "agentInstallNamespace")
		a.Namespace.Default = cmp.Or(a.Namespace.Default, resolved.Loaded.Namespace.Default)
	}
	report := checkReport{Addon: a.Name, Findings: findingsOf(&a)}
	if report.count(check.Error)+report.count(check.Warning) > 0 {
		report.Findings = slices.DeleteFunc(report.Findings, func(finding check.Finding) bool { return finding.Severity == check.Info })
		_ = report.print(newScreen(cmd.ErrOrStderr())) // There is nowhere else to say so.
	}
	if report.count(check.Error) > 0 {
		return "", fmt.Errorf("%s would not work, so nothing is changed", manifest.IDOf(objects.Definition))
	}
	return resolved.Version, nil
}
