package render

import (
	"crypto/x509"
	"encoding/base64"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/berth-addon/berth/pkg/addon"
)

// fingerprintBytes of a certificate fill the first line of its PEM form, and include its random serial number.
const fingerprintBytes = 48

var base64Run = regexp.MustCompile(`[A-Za-z0-9+/]{64,}`)

// expiry returns when the first of the certificates that the objects hold expires, or zero.
// Charts often generate one and then use another, and nobody would notice that one expire.
func expiry(certificates []*x509.Certificate, objs []addon.Object) time.Time {
	slices.SortFunc(certificates, func(a, b *x509.Certificate) int { return a.NotAfter.Compare(b.NotAfter) })
	for _, certificate := range certificates {
		line := base64.StdEncoding.EncodeToString(certificate.Raw[:fingerprintBytes])
		if slices.ContainsFunc(objs, func(obj addon.Object) bool { return holds(obj.Object, line) }) {
			return certificate.NotAfter.UTC()
		}
	}
	return time.Time{}
}

// holds looks through base64 at any depth, since a Secret may hold a kubeconfig that holds a certificate.
func holds(value any, line string) (found bool) {
	eachText("", value, func(_, text string) {
		found = found || strings.Contains(text, line) || slices.ContainsFunc(base64Run.FindAllString(text, -1), func(run string) bool {
			decoded, err := base64.RawStdEncoding.DecodeString(run)
			return err == nil && holds(string(decoded), line)
		})
	})
	return found
}
