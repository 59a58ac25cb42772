// Package cli is the berth command.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/berth-addon/berth/internal/convert"
	"github.com/berth-addon/berth/internal/sandbox"
	"github.com/berth-addon/berth/internal/sweepcmd"
	"github.com/berth-addon/berth/pkg/addon"
)

// The exit statuses besides 0.
const (
	exitFailure = 1
	exitUsage   = 2
	exitRisk    = 3
)

const pluginName = "kubectl berth"

// errFindings ends a command whose output already says what is wrong.
var errFindings = errors.New("there are findings")

// usageError is a mistake in the command line that only the command itself can see.
type usageError struct{ error }

func usagef(format string, args ...any) error {
	return usageError{fmt.Errorf(format, args...)}
}

// Main runs the command line of this process and returns its exit status.
func Main() int {
	defer sandbox.StopCommands()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// A second signal ends the process at once.
	context.AfterFunc(ctx, stop)
	context.AfterFunc(ctx, sandbox.StopCommands)
	return run(ctx, os.Args, os.Stdin, os.Stdout, os.Stderr)
}

func run(ctx context.Context, argv []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := newRoot(stdin, stdout, stderr)
	args := argv[1:]
	switch strings.TrimSuffix(filepath.Base(argv[0]), ".exe") {
	case "kubectl_complete-berth":
		// kubectl runs a program of this name to complete the plugin's arguments.
		args = append([]string{cobra.ShellCompRequestCmd}, args...)
	case "kubectl-berth":
		root.Annotations = map[string]string{cobra.CommandDisplayNameAnnotation: pluginName}
		renameExamples(root)
	}
	root.SetArgs(args)
	// Whatever fails before a command starts is wrong usage.
	started := false
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		err := cmd.ValidateRequiredFlags()
		started = err == nil
		return err
	}
	cmd, err := root.ExecuteContextC(ctx)
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errFindings):
		return exitFailure
	case errors.Is(err, errRisk):
		return exitRisk
	case !started || errors.As(err, &usageError{}):
		newScreen(stderr).linef("%s: %v (see '%s --help')", root.DisplayName(), err, cmd.CommandPath())
		return exitUsage
	}
	for _, line := range linesOf(err) {
		newScreen(stderr).linef("%s: %s", root.DisplayName(), line)
	}
	return exitFailure
}

// linesOf keeps a definition's problems apart. Any other error is one line, whatever it quotes.
func linesOf(err error) []string {
	if errors.As(err, &addon.InvalidError{}) || errors.As(err, &convert.Error{}) {
		return strings.Split(err.Error(), "\n")
	}
	return []string{err.Error()}
}

// NewCommand returns the tree of commands, for tools that list them and their flags. Main is what runs it.
func NewCommand() *cobra.Command {
	return newRoot(os.Stdin, os.Stdout, os.Stderr)
}

func newRoot(stdin io.Reader, stdout, stderr io.Writer) *cobra.Command {
	root := &cobra.Command{
		Use:   "berth",
		Short: "Install Open Cluster Management addons into any namespace, and never lose one that is in use",
		Example: `  # Put a chart on the clusters of a Placement
  berth add podinfo --chart oci://ghcr.io/stefanprodan/charts/podinfo --placement default/all

  # How the fleet is doing
  berth status

  # What an edited config would do to it
  berth plan -f config.yaml

  # Why a cluster's addon is where it is
  berth explain --cluster cluster1`,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	connection := &connection{}
	connection.bind(root.PersistentFlags())
	root.AddCommand(newAdd(connection), newHistory(connection), newRollback(connection))
	root.AddCommand(newStatus(connection), newPlan(connection), newExplain(connection), newRetry(connection), newRender(connection), newRelocate(), newConvert(), newCheck(connection),
		newController(connection), sweepcmd.New(connection.config, usagef), newVersion())
	addCompletion(root, connection)
	return root
}

func renameExamples(cmd *cobra.Command) {
	cmd.Example = strings.NewReplacer("  berth ", "  "+pluginName+" ", "| berth ", "| "+pluginName+" ").Replace(cmd.Example)
	for _, sub := range cmd.Commands() {
		renameExamples(sub)
	}
}
