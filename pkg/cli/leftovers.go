package cli

import (
	"strings"

	"github.com/berth-addon/berth/pkg/addon"
)

// leftoverFlag holds the leftovers that the hub's owner names for every addon.
type leftoverFlag []addon.Leftover

func (f *leftoverFlag) Type() string { return "GROUP/KIND/NAME" }

func (f *leftoverFlag) String() string {
	texts := make([]string, len(*f))
	for i, leftover := range *f {
		texts[i] = leftover.Group + "/" + leftover.Kind + "/" + leftover.Name
	}
	return strings.Join(texts, ",")
}

func (f *leftoverFlag) Set(text string) error {
	leftover, err := addon.ParseLeftover(text)
	if err == nil {
		*f = append(*f, leftover)
	}
	return err
}
