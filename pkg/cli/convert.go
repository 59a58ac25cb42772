package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/berth-addon/berth/internal/convert"
	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/render"
	"github.com/berth-addon/berth/pkg/source"
)

func newConvert() *cobra.Command {
	var files fileFlag
	var dir string
	cmd := &cobra.Command{
		Use:   "convert -f FILE -o DIR",
		Short: "Turn an AddOnTemplate into an addon",
		Long: "Convert writes a definition and a chart that give the Pods which OCM's template controller gives, and the\n" +
			"ClusterManagementAddOn without its template. What it cannot carry over is an error. It needs no cluster.",
		Example: `  # From the hub's own objects
  kubectl get addontemplate/beacon-v1 clustermanagementaddon/beacon -o yaml | berth convert -f - -o beacon

  # From an addon's deploy folder
  berth convert -f ./deploy/resources -o beacon`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if dir == "" {
				return usagef("-o needs the name of a folder")
			}
			objs, err := files.manifests(cmd)
			if err != nil {
				return err
			}
			result, err := convert.Convert(objs)
			if err == nil {
				err = writeAddon(cmd.Context(), result, filepath.Clean(dir))
			}
			if err != nil {
				return err
			}
			warn(cmd, result.Warnings...)
			newScreen(cmd.OutOrStdout()).linef("Wrote addon %s to %s. Its default namespace is %s.", result.Definition.Name, dir, result.Definition.Namespace.Default)
			return nil
		},
	}
	files.bind(cmd, "the AddOnTemplate and its ClusterManagementAddOn")
	cmd.Flags().StringVarP(&dir, "output-dir", "o", "", "the folder to write, which must be new or empty")
	cobra.CheckErr(cmp.Or(cmd.MarkFlagRequired("filename"), cmd.MarkFlagRequired("output-dir"), cmd.MarkFlagDirname("output-dir")))
	return cmd
}

// writeAddon tries the addon out in a temporary folder first, so that a failure leaves nothing behind.
func writeAddon(ctx context.Context, result convert.Result, dir string) error {
	switch entries, err := os.ReadDir(dir); {
	case len(entries) > 0:
		return fmt.Errorf("the folder %s is not empty, and convert overwrites nothing; name a new one", dir)
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%w; name a new folder", err)
	}
	draft, err := os.MkdirTemp("", "berth-convert-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(draft)
	for _, name := range result.Paths() {
		path := filepath.Join(draft, filepath.FromSlash(name))
		if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, result.Files[name], 0o600)); err != nil {
			return err
		}
	}
	if err := tryAddon(ctx, draft); err != nil {
		return fmt.Errorf("the addon would not render, so nothing is written; correct the template: %w", err)
	}
	return os.CopyFS(dir, os.DirFS(draft))
}

// tryAddon gives each variable a value that passes for a name, an image, a quantity and base64.
func tryAddon(ctx context.Context, dir string) error {
	a, err := source.Load(ctx, dir)
	if err != nil {
		return err
	}
	in := render.Input{Definition: &a.Definition, Content: a.Content, Namespace: a.Namespace.Default, ClusterName: "cluster"}
	in.Workloads.Template.NamespaceNamed = true
	for _, name := range slices.Sorted(maps.Keys(a.Variables)) {
		in.Variables = append(in.Variables, addon.Variable{Name: name, Path: a.Variables[name], Value: "1111"})
	}
	_, err = render.Render(in)
	return err
}
