package render

import (
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/berth-addon/berth/pkg/addon"
)

// fingerprintBytes of a certificate fill the first line of its PEM form, and include its random serial number.
const fingerprintBytes = 48

var base64Run = regexp.MustCompile(`[A-Za-z0-9+/]{64,}`)

// expiry returns when the first of the recorded certificates that the objects hold expires, or zero.
// Charts often generate one and then use another, and nobody would notice that one expire.
func (r record) expiry(objs []addon.Object) time.Time {
	var earliest time.Time
	for _, result := range r {
		certificate := certificateIn(result)
		if certificate == nil || !earliest.IsZero() && earliest.Before(certificate.NotAfter) {
			continue
		}
		line := base64.StdEncoding.EncodeToString(certificate.Raw[:fingerprintBytes])
		if slices.ContainsFunc(objs, func(obj addon.Object) bool { return holds(obj.Object, line) }) {
			earliest = certificate.NotAfter.UTC()
		}
	}
	return earliest
}

func certificateIn(result json.RawMessage) *x509.Certificate {
	var pair struct{ Cert string }
	if json.Unmarshal(result, &pair) != nil {
		return nil
	}
	block, _ := pem.Decode([]byte(pair.Cert))
	if block == nil {
		return nil
	}
	certificate, _ := x509.ParseCertificate(block.Bytes) // It is nil on an error.
	return certificate
}

// holds looks through base64 at any depth, since a Secret may hold a kubeconfig that holds a certificate.
func holds(value any, text string) bool {
	within := func(child any) bool { return holds(child, text) }
	switch v := value.(type) {
	case map[string]any:
		return slices.ContainsFunc(slices.Collect(maps.Values(v)), within)
	case []any:
		return slices.ContainsFunc(v, within)
	case string:
		return strings.Contains(v, text) || slices.ContainsFunc(base64Run.FindAllString(v, -1), func(run string) bool {
			decoded, err := base64.RawStdEncoding.DecodeString(run)
			return err == nil && holds(string(decoded), text)
		})
	}
	return false
}
