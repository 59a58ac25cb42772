package source

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	"helm.sh/helm/v4/pkg/registry"
)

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

func withVersion(client *registry.Client, reference, version string) (string, error) {
	if strings.ContainsAny(path.Base(reference), ":@") {
		return reference, nil
	}
	// An exact version needs no list of tags, which not every account may read.
	if _, err := semver.StrictNewVersion(strings.TrimPrefix(version, "v")); err != nil {
		tags, err := client.Tags(reference)
		if err != nil {
			return "", unreachable(err)
		}
		if version, err = chooseVersion(tags, version); err != nil {
			return "", err
		}
	}
	return reference + ":" + version, nil
}
