package main

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// commands holds the flags of each command, under each of its names. Hidden and deprecated ones count: they work.
type commands map[string]map[string]option

// option is a flag.
type option struct {
	Type      string `json:"type"`
	Default   string `json:"default,omitempty"`
	Shorthand string `json:"shorthand,omitempty"`
	// Bare is its value when it is given without one.
	Bare     string   `json:"bare,omitempty"`
	Required bool     `json:"required,omitempty"`
	Formats  []string `json:"formats,omitempty"`
}

func commandsOf(root *cobra.Command) commands {
	all := commands{}
	all.add(root.Name(), root)
	return all
}

func (c commands) add(path string, cmd *cobra.Command) {
	c[path] = map[string]option{}
	add := func(f *pflag.Flag) { c[path][f.Name] = optionOf(cmd, f) }
	cmd.InheritedFlags().VisitAll(add)
	cmd.LocalFlags().VisitAll(add)
	for _, sub := range cmd.Commands() {
		for _, name := range append([]string{sub.Name()}, sub.Aliases...) {
			c.add(path+" "+name, sub)
		}
	}
}

func optionOf(cmd *cobra.Command, f *pflag.Flag) option {
	o := option{
		Type: f.Value.Type(), Default: f.DefValue, Shorthand: f.Shorthand, Bare: f.NoOptDefVal,
		Required: slices.Contains(f.Annotations[cobra.BashCompOneRequiredFlag], "true"),
	}
	// Other flags are completed by asking a hub.
	if complete, ok := cmd.GetFlagCompletionFunc(f.Name); ok && o.Type == "format" {
		o.Formats, _ = complete(cmd, nil, "")
	}
	return o
}

func commandBreaks(released, current commands) (breaks []string) {
	for path, before := range sorted(released) {
		after, ok := current[path]
		if !ok {
			breaks = append(breaks, path+": removed")
			continue
		}
		for name, o := range sorted(before) {
			for _, change := range o.breaks(after[name]) {
				breaks = append(breaks, fmt.Sprintf("%s --%s: %s", path, name, change))
			}
		}
		for name, o := range sorted(after) {
			if o.Required && !before[name].Required {
				breaks = append(breaks, fmt.Sprintf("%s --%s: now required", path, name))
			}
		}
	}
	return breaks
}

func (o option) breaks(now option) (breaks []string) {
	if now.Type == "" {
		return []string{"removed"}
	}
	same := func(what, before, after string) {
		if before != after {
			breaks = append(breaks, fmt.Sprintf("%s changed from %q to %q", what, before, after))
		}
	}
	same("type", o.Type, now.Type)
	same("default", o.Default, now.Default)
	same("value when given bare", o.Bare, now.Bare)
	if o.Shorthand != "" {
		same("shorthand", o.Shorthand, now.Shorthand)
	}
	for _, format := range missing(o.Formats, now.Formats) {
		breaks = append(breaks, "no longer takes "+format)
	}
	return breaks
}

// missing returns those of want that have lacks.
func missing(want, have []string) []string {
	return slices.DeleteFunc(slices.Clone(want), func(s string) bool { return slices.Contains(have, s) })
}
