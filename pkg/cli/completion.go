package cli

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/berth-addon/berth/internal/emulator"
	"github.com/berth-addon/berth/pkg/volsync"
)

// completionTimeout keeps an unreachable hub from freezing the shell.
const completionTimeout = 3 * time.Second

func complete(cmd *cobra.Command, flag string, completion cobra.CompletionFunc) {
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, completion))
}

// addCompletion adds the completion command, and completes the flags that several commands share.
func addCompletion(root *cobra.Command, connection *connection) {
	root.CompletionOptions.SetDefaultShellCompDirective(cobra.ShellCompDirectiveNoFileComp)
	cobra.CheckErr(root.MarkPersistentFlagFilename("kubeconfig"))
	complete(root, "context", connection.completeContexts)
	for _, cmd := range root.Commands() {
		if cmd.Flags().Lookup("addon") != nil {
			complete(cmd, "addon", connection.completeAddons)
		}
		if cmd.Flags().Lookup("charts-dir") != nil {
			cobra.CheckErr(cmd.MarkFlagDirname("charts-dir"))
		}
	}
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	for _, cmd := range root.Commands() {
		switch cmd.Name() {
		case "help":
			cmd.Example = "  berth help plan"
		case "completion":
			cmd.Example = "  source <(berth completion bash)"
			// Without an action, an unknown shell would print the help and succeed.
			cmd.RunE = func(*cobra.Command, []string) error { return usagef("name a shell: bash, fish, powershell or zsh") }
			for _, shell := range cmd.Commands() {
				shell.Example = "  berth completion " + shell.Name() + " > FILE"
			}
		}
	}
}

// completeAddons offers the built-in addon and the hub's, and leaves paths to the shell.
func (c *connection) completeAddons(cmd *cobra.Command, _ []string, prefix string) ([]cobra.Completion, cobra.ShellCompDirective) {
	names := []string{volsync.Name}
	if cmd.Name() != "controller" && !strings.ContainsAny(prefix, "./") {
		defined, _ := c.completeDefined(cmd, nil, prefix)
		names = append(names, defined...)
	}
	return starting(prefix, names), cobra.ShellCompDirectiveDefault
}

// completeDefined offers, as the first argument, the addons that have an AddonDefinition.
func (c *connection) completeDefined(cmd *cobra.Command, args []string, prefix string) ([]cobra.Completion, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	ctx, cancel := context.WithTimeout(cmd.Context(), completionTimeout)
	defer cancel()
	hub := emulator.NewStore()
	if client, err := c.reader(ctx); err == nil {
		_ = client.SurveyDefinitions(ctx, hub) // A shell has no use for the error.
	}
	var names []string
	for _, definition := range hub.Definitions {
		names = append(names, definition.Addon)
	}
	slices.Sort(names)
	return starting(prefix, slices.Compact(names)), cobra.ShellCompDirectiveNoFileComp
}

func (c *connection) completeContexts(_ *cobra.Command, _ []string, prefix string) ([]cobra.Completion, cobra.ShellCompDirective) {
	config, _ := c.loader().RawConfig() // A shell has no use for the error.
	return starting(prefix, slices.Sorted(maps.Keys(config.Contexts))), cobra.ShellCompDirectiveNoFileComp
}

func (c *connection) completeClusters(cmd *cobra.Command, _ []string, prefix string) ([]cobra.Completion, cobra.ShellCompDirective) {
	ctx, cancel := context.WithTimeout(cmd.Context(), completionTimeout)
	defer cancel()
	var names []string
	if client, err := c.reader(ctx); err == nil {
		names, _ = client.ClusterNames(ctx) // A shell has no use for the error.
	}
	return starting(prefix, names), cobra.ShellCompDirectiveNoFileComp
}

func starting(prefix string, names []string) []string {
	return slices.DeleteFunc(names, func(name string) bool { return !strings.HasPrefix(name, prefix) || printable(name) != name })
}
