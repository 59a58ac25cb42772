package registration

import (
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"time"

	certificatesv1 "k8s.io/api/certificates/v1"
	corev1 "k8s.io/api/core/v1"
)

const (
	// SignsForLabel on a Secret in the manager's namespace names the addon that may sign with it.
	SignsForLabel = "berth.dev/signs-for"

	// lifetime is that of OCM's template controller.
	lifetime  = 24 * time.Hour
	clockSkew = 5 * time.Minute
)

// authorityIn returns the CA that the Secret holds. Its errors quote nothing of that.
func authorityIn(secret *corev1.Secret, now time.Time) (tls.Certificate, error) {
	ca, err := tls.X509KeyPair(secret.Data[corev1.TLSCertKey], secret.Data[corev1.TLSPrivateKeyKey])
	if err == nil {
		ca.Leaf, err = x509.ParseCertificate(ca.Certificate[0])
	}
	switch {
	case err != nil:
		return tls.Certificate{}, errors.New("its tls.crt and tls.key are not a PEM certificate and that certificate's key")
	case !ca.Leaf.IsCA:
		return tls.Certificate{}, errors.New("its certificate is not that of a CA")
	case !now.Before(ca.Leaf.NotAfter):
		return tls.Certificate{}, fmt.Errorf("its certificate expired on %s", ca.Leaf.NotAfter.Format(time.DateOnly))
	}
	return ca, nil
}

// sign issues the certificate for a request that Judge has passed. As under OCM, the agent may also serve with it, under its one DNS name.
func sign(ca tls.Certificate, csr *certificatesv1.CertificateSigningRequest, now time.Time) ([]byte, error) {
	request, length := parseRequest(csr.Spec.Request), lifetime
	if request == nil {
		return nil, errors.New(string(Unreadable))
	}
	if asked := csr.Spec.ExpirationSeconds; asked != nil {
		length = min(length, time.Duration(*asked)*time.Second)
	}
	der, err := x509.CreateCertificate(rand.Reader, &x509.Certificate{
		Subject: request.Subject, DNSNames: request.DNSNames,
		NotBefore: now.Add(-clockSkew), NotAfter: now.Add(min(length, ca.Leaf.NotAfter.Sub(now))),
		KeyUsage:    x509.KeyUsageDigitalSignature | x509.KeyUsageKeyEncipherment,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth, x509.ExtKeyUsageServerAuth}, BasicConstraintsValid: true,
	}, ca.Leaf, request.PublicKey, ca.PrivateKey)
	if err != nil {
		return nil, err
	}
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}), nil
}
