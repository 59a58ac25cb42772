package generated

import (
	"crypto/rand"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/berth-addon/berth/internal/stored"
)

const (
	// clockSkew is how far a cluster's clock may be behind the hub's.
	clockSkew = 5 * time.Minute
	// shortestLife is that below which a renewed leaf could be due again at once.
	shortestLife = time.Hour
)

// dueAt returns when a third of the leaf's life is left. It is zero if the call's result cannot be renewed.
func dueAt(c Call) time.Time {
	ca, signed := c.signer()
	if !signed || ca.Key == "" {
		return time.Time{}
	}
	leaf := parseCertificate(decode[stored.KeyPair](c.Result).Cert)
	if leaf == nil || lifeOf(leaf) < shortestLife {
		return time.Time{}
	}
	return leaf.NotAfter.Add(-lifeOf(leaf) / 3).UTC()
}

func lifeOf(cert *x509.Certificate) time.Duration {
	return cert.NotAfter.Sub(cert.NotBefore)
}

// renewed returns the call's result, signed again if it is a leaf that is due.
func renewed(c Call, now time.Time) (json.RawMessage, error) {
	if due := dueAt(c); due.IsZero() || now.Before(due) {
		return c.Result, nil
	}
	ca, _ := c.signer()
	pair := decode[stored.KeyPair](c.Result)
	old, parent, key := parseCertificate(pair.Cert), parseCertificate(ca.Cert), parseKey(ca.Key)
	if parent == nil || key == nil {
		return nil, fmt.Errorf("renew the certificate for %s: its CA cannot be read", old.Subject.CommonName)
	}
	from := now.Add(-clockSkew)
	der, err := x509.CreateCertificate(rand.Reader, &x509.Certificate{
		RawSubject: old.RawSubject, DNSNames: old.DNSNames, IPAddresses: old.IPAddresses,
		KeyUsage: old.KeyUsage, ExtKeyUsage: old.ExtKeyUsage, BasicConstraintsValid: old.BasicConstraintsValid,
		NotBefore: from, NotAfter: from.Add(lifeOf(old)),
	}, parent, old.PublicKey, key)
	if err != nil {
		return nil, fmt.Errorf("renew the certificate for %s: %w", old.Subject.CommonName, err)
	}
	pair.Cert = string(pem.EncodeToMemory(&pem.Block{Type: certificateBlock, Bytes: der}))
	return encode(pair), nil
}

// Deadlines returns when the first certificate that cannot be renewed expires, and when the first that can is due.
// Charts often generate one and then use another, so only those in the objects count, and the CAs that signed them.
func Deadlines(calls []Call, objs []*unstructured.Unstructured) (expires, renewAt time.Time) {
	calls = slices.DeleteFunc(slices.Clone(calls), func(c Call) bool { return c.class() != certificate })
	if len(calls) == 0 {
		return expires, renewAt
	}
	shipped, signers := shippedIn(viewOf(Sample{Objects: objs, Calls: calls})), map[string]bool{}
	for _, c := range slices.Backward(calls) {
		text := decode[stored.KeyPair](c.Result).Cert
		cert := parseCertificate(text)
		if cert == nil || !shipped[c.Turn] && !signers[text] {
			continue
		}
		if ca, signed := c.signer(); signed {
			signers[ca.Cert] = true
		}
		if due := dueAt(c); due.IsZero() {
			expires = Earlier(expires, cert.NotAfter.UTC())
		} else {
			renewAt = Earlier(renewAt, due)
		}
	}
	return expires, renewAt
}

// shippedIn returns the turns whose certificate is in the objects. Its first line has its random serial number.
func shippedIn(v view) map[string]bool {
	shipped := map[string]bool{}
	for _, field := range v.order {
		for _, seen := range v.peel(field).sightings() {
			shipped[seen.turn] = shipped[seen.turn] || seen.part == certPart
		}
	}
	return shipped
}

// Earlier returns the earlier of two deadlines, of which zero is none.
func Earlier(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}
