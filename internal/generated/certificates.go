package generated

import (
	"bytes"
	"crypto"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"slices"
	"strings"
)

const certificateBlock = "CERTIFICATE"

// parseCertificate returns nil for any other text.
func parseCertificate(text string) *x509.Certificate {
	block, _ := pem.Decode([]byte(text))
	if block == nil {
		return nil
	}
	cert, err := x509.ParseCertificate(block.Bytes)
	if err != nil {
		return nil
	}
	return cert
}

// parseKey returns nil for a text that is no key to sign with.
func parseKey(text string) crypto.Signer {
	block, _ := pem.Decode([]byte(text))
	if block == nil {
		return nil
	}
	if key, err := x509.ParsePKCS1PrivateKey(block.Bytes); err == nil {
		return key
	}
	if key, err := x509.ParseECPrivateKey(block.Bytes); err == nil {
		return key
	}
	key, _ := x509.ParsePKCS8PrivateKey(block.Bytes)
	signer, _ := key.(crypto.Signer)
	return signer
}

func isKeyOf(text string, cert *x509.Certificate) bool {
	key := parseKey(text)
	public, ok := cert.PublicKey.(interface{ Equal(crypto.PublicKey) bool })
	return key != nil && ok && public.Equal(key.Public())
}

// succeeds reports whether later is a renewal of the certificate.
func succeeds(later, cert *x509.Certificate) bool {
	return later != nil && bytes.Equal(later.RawSubjectPublicKeyInfo, cert.RawSubjectPublicKeyInfo) && later.NotAfter.After(cert.NotAfter)
}

// describes reports whether the certificate has the names and the signer that the call asks for.
func (c Call) describes(cert *x509.Certificate) bool {
	if cert.Subject.CommonName != arg[string](c, 0) {
		return false
	}
	if strings.HasPrefix(c.Func, "genCA") {
		return cert.IsCA
	}
	signer := cert
	if ca, signed := c.signer(); signed {
		signer = parseCertificate(ca.Cert)
	}
	return signer != nil && signer.CheckSignature(cert.SignatureAlgorithm, cert.RawTBSCertificate, cert.Signature) == nil &&
		slices.Equal(sortedNames(cert.IPAddresses), sortedNames(c.addresses())) &&
		slices.Equal(sortedNames(cert.DNSNames), sortedNames(arg[[]any](c, 2)))
}

func (c Call) addresses() (addresses []net.IP) {
	for _, address := range arg[[]any](c, 1) {
		addresses = append(addresses, net.ParseIP(fmt.Sprint(address)))
	}
	return addresses
}

func sortedNames[T any](items []T) (names []string) {
	for _, item := range items {
		names = append(names, fmt.Sprint(item))
	}
	slices.Sort(names)
	return slices.Compact(names)
}
