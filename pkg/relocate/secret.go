package relocate

import (
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"slices"
	"strings"
	"unicode/utf8"
)

// secretData edits a Secret's value as it would a ConfigMap's.
func (e *editor) secretData(encoded string) string {
	if len(e.vacated) == 0 {
		return encoded
	}
	data, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil || !utf8.Valid(data) {
		return encoded
	}
	if block, _ := pem.Decode(data); block != nil {
		e.checkCertificate(block.Bytes)
	}
	if text := string(data); e.mentioned(text) {
		if edited := e.content(text); edited != text {
			return base64.StdEncoding.EncodeToString([]byte(edited))
		}
	}
	return encoded
}

// checkCertificate reports a certificate for a Service's old name, which nobody but its issuer can change.
func (e *editor) checkCertificate(der []byte) {
	certificate, err := x509.ParseCertificate(der)
	if err != nil {
		return
	}
	for _, name := range certificate.DNSNames {
		labels := strings.Split(name, ".")
		if len(labels) < 2 {
			continue
		}
		service := e.find("Service", labels[1], labels[0])
		if service == nil {
			continue
		}
		labels[1] = service.dest
		if needed := strings.Join(labels, "."); !slices.Contains(certificate.DNSNames, needed) {
			e.warn("is a certificate for %s, so clients of %s will refuse it; issue it again", name, needed)
			return
		}
	}
}
