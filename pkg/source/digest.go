package source

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/loader/archive"
)

// digestOf depends on names and contents alone, so repacking a chart changes nothing.
func digestOf(files []*archive.BufferedFile) string {
	hash := sha256.New()
	for _, file := range slices.SortedStableFunc(slices.Values(files), byName) {
		_, _ = fmt.Fprintf(hash, "%q %d\n", file.Name, len(file.Data))
		hash.Write(file.Data)
	}
	return fmt.Sprintf("sha256:%x", hash.Sum(nil))
}

func byName(a, b *archive.BufferedFile) int { return strings.Compare(a.Name, b.Name) }

func sha256Of(data []byte) string { return fmt.Sprintf("sha256:%x", sha256.Sum256(data)) }

// checkDigest passes when no digest is wanted, or the chart is known by that one.
func checkDigest(want string, have ...string) error {
	if want == "" || slices.Contains(have, want) {
		return nil
	}
	return fmt.Errorf("its digest is %s, not %s, so it is not used; find out why it changed before you correct source.digest", have[0], want)
}
