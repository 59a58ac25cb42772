package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	"helm.sh/helm/v4/pkg/helmpath"
	"helm.sh/helm/v4/pkg/registry"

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
// packages would bring kustomize and a WebAssembly runtime into the binary.
func helmFile(variable, name string) string {
	return cmp.Or(os.Getenv(variable), helmpath.ConfigPath(name))
}

// chooseVersion returns the version that is exactly the wanted one, or else the newest in its range.
func chooseVersion(published []string, wanted string) (string, error) {
	if slices.Contains(published, wanted) {
		return wanted, nil
	}
	if _, err := semver.NewConstraint(wanted); err != nil {
		return "", fmt.Errorf("source.version %q is neither a version nor a range; correct it", wanted)
	}
	var versions []*semver.Version
	for _, text := range published {
		if version, err := semver.NewVersion(text); err == nil {
			versions = append(versions, version)
		}
	}
	if len(versions) == 0 {
		return "", unreachable(errors.New("no version of this chart is published there; check source.chart"))
	}
	slices.SortStableFunc(versions, func(a, b *semver.Version) int { return b.Compare(a) })
	newestFirst := make([]string, len(versions))
	for i, version := range versions {
		newestFirst[i] = version.Original()
	}
	version, err := registry.GetTagMatchingVersionOrConstraint(newestFirst, wanted)
	if err != nil {
		return "", unreachable(fmt.Errorf("that version is not published, and the newest is %s; check source.version", newestFirst[0]))
	}
	return version, nil
}
