package cli

import (
	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/labels"
)

// selectorFlag is -l. Its selector is nil until it is set.
type selectorFlag struct {
	selector labels.Selector
}

func (f *selectorFlag) bind(cmd *cobra.Command) {
	cmd.Flags().VarP(f, "selector", "l", "only the clusters whose labels match, such as env=prod,vendor!=OpenShift")
}

func (f *selectorFlag) Type() string { return "selector" }

func (f *selectorFlag) String() string {
	if f.selector == nil {
		return ""
	}
	return f.selector.String()
}

func (f *selectorFlag) Set(value string) (err error) {
	f.selector, err = labels.Parse(value)
	return err
}
