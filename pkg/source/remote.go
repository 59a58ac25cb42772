package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"helm.sh/helm/v4/pkg/helmpath"

	"github.com/berth-addon/berth/pkg/addon"
)

func remoteChart(ctx context.Context, source addon.Source) (*addon.Content, error) {
	data, err := Fetch(ctx, source)
	if err != nil {
		return nil, err
	}
	content, err := packedChart(data)
	if err != nil {
		return nil, fmt.Errorf("chart %s: %w", titleOf(source), err)
	}
	return content, nil
}

// Fetch is that of the zero Fetcher.
func Fetch(ctx context.Context, source addon.Source) ([]byte, error) {
	return Fetcher{}.Fetch(ctx, source)
}

func titleOf(source addon.Source) string {
	title := strings.TrimSpace(source.Chart + " " + source.Version)
	if source.Repository != "" {
		title += " of " + source.Repository
	}
	return title
}

// unreachable marks a failed fetch as worth retrying, unless what it fetched was too large.
func unreachable(err error) error {
	if errors.Is(err, errTooLarge) {
		return err
	}
	return fmt.Errorf("%w: %w", ErrUnreachable, err)
}

// helmFile finds a file of Helm's configuration as Helm does. Helm's own settings and repository
// packages would bring all of kustomize and a WebAssembly runtime into the binary.
func helmFile(variable, name string) string {
	return cmp.Or(os.Getenv(variable), helmpath.ConfigPath(name))
}
