package render

import (
	"crypto/x509"
	"encoding/base64"
	"slices"
	"strings"
	"time"

	"github.com/berth-addon/berth/pkg/addon"
)

const (
	// fingerprintBytes of a certificate fill the first line of its PEM form, and include its random serial number.
	fingerprintBytes = 48
	// encodings is how often a chart may apply base64 to that form: a Secret may hold a file that
	// holds a kubeconfig that holds a certificate.
	encodings = 3
)

// expiry returns when the first of the certificates that the objects hold expires, or zero.
// Charts often generate one and then use another, and nobody would notice that one expire.
func expiry(certificates []*x509.Certificate, objs []addon.Object) time.Time {
	slices.SortFunc(certificates, func(a, b *x509.Certificate) int { return a.NotAfter.Compare(b.NotAfter) })
	for _, certificate := range certificates {
		sought := inBase64(base64.StdEncoding.EncodeToString(certificate.Raw[:fingerprintBytes]), encodings)
		var found bool
		for _, obj := range objs {
			eachText("", obj.Object, func(_, text string) {
				found = found || slices.ContainsFunc(sought, func(spelling string) bool { return strings.Contains(text, spelling) })
			})
		}
		if found {
			return certificate.NotAfter.UTC()
		}
	}
	return time.Time{}
}

// inBase64 returns the text, and what base64 makes of it wherever its groups of three bytes begin.
func inBase64(text string, encodings int) []string {
	all := []string{text}
	for start := 0; start < 3 && encodings > 0; start++ {
		groups := text[start : len(text)-(len(text)-start)%3]
		all = append(all, inBase64(base64.StdEncoding.EncodeToString([]byte(groups)), encodings-1)...)
	}
	return all
}
