package lab

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"net"
	"os"
	"path/filepath"
	"time"
)

// keys are a lab's credentials. One certificate serves all its servers, and its key also signs ServiceAccount tokens.
type keys struct {
	caFile, caKeyFile, certFile, keyFile, tokenFile string

	caPEM      []byte
	adminToken string
}

func writeKeys(dir string) (keys, error) {
	ca := &x509.Certificate{
		Subject: pkix.Name{CommonName: "lab-ca"},
		IsCA:    true, BasicConstraintsValid: true,
		KeyUsage: x509.KeyUsageCertSign,
	}
	caPEM, caKey, err := issue(ca, nil, nil)
	if err != nil {
		return keys{}, err
	}
	certPEM, key, err := issue(&x509.Certificate{
		Subject:     pkix.Name{CommonName: "lab"},
		IPAddresses: []net.IP{net.ParseIP(loopback), apiAddresses["hub"], apiAddresses["managed"]},
		KeyUsage:    x509.KeyUsageDigitalSignature,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}, ca, caKey)
	if err != nil {
		return keys{}, err
	}
	keyDER, err := x509.MarshalECPrivateKey(key)
	if err != nil {
		return keys{}, err
	}
	caKeyDER, err := x509.MarshalECPrivateKey(caKey)
	if err != nil {
		return keys{}, err
	}
	k := keys{
		caFile: filepath.Join(dir, "ca.crt"), caKeyFile: filepath.Join(dir, "ca.key"), certFile: filepath.Join(dir, "tls.crt"),
		keyFile: filepath.Join(dir, "tls.key"), tokenFile: filepath.Join(dir, "tokens.csv"),
		caPEM: caPEM, adminToken: rand.Text(),
	}
	return k, errors.Join(
		os.WriteFile(k.caFile, caPEM, 0o600),
		os.WriteFile(k.caKeyFile, pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: caKeyDER}), 0o600),
		os.WriteFile(k.certFile, certPEM, 0o600),
		os.WriteFile(k.keyFile, pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: keyDER}), 0o600),
		os.WriteFile(k.tokenFile, []byte(k.adminToken+",admin,admin,system:masters\n"), 0o600),
	)
}

// issue completes template and signs it with a new key; by itself when there is no issuer.
func issue(template, issuer *x509.Certificate, issuerKey *ecdsa.PrivateKey) ([]byte, *ecdsa.PrivateKey, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, nil, err
	}
	if issuer == nil {
		issuer, issuerKey = template, key
	}
	// Strict clients, such as Python's, refuse a certificate that does not name its issuer's key.
	template.SubjectKeyId = []byte(rand.Text()[:20])
	template.NotBefore, template.NotAfter = time.Now().Add(-time.Hour), time.Now().AddDate(1, 0, 0)
	der, err := x509.CreateCertificate(rand.Reader, template, issuer, key.Public(), issuerKey)
	if err != nil {
		return nil, nil, err
	}
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}), key, nil
}
