package render

import (
	"bytes"
	"compress/gzip"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"
)

const (
	generatedPrefix = "v1."
	// maxRecordBytes keeps a Generated well within the 256 KiB that an object's annotations may hold.
	maxRecordBytes = 128 << 10
)

// record maps the key of a call to what the function returned.
type record map[string]json.RawMessage

func (r record) encode() (Generated, error) {
	if len(r) == 0 {
		return "", nil
	}
	text, err := json.Marshal(r)
	if err != nil {
		return "", err
	}
	if len(text) > maxRecordBytes {
		return "", fmt.Errorf("the chart generates %d KiB of certificates and random values, and only %d KiB can be remembered: supply some as values",
			len(text)>>10, maxRecordBytes>>10)
	}
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, err = writer.Write(text)
	if err := errors.Join(err, writer.Close()); err != nil {
		return "", err
	}
	return Generated(generatedPrefix + base64.RawStdEncoding.EncodeToString(packed.Bytes())), nil
}

func (g Generated) decode() (record, error) {
	if g == "" {
		return nil, nil
	}
	encoded, known := strings.CutPrefix(string(g), generatedPrefix)
	if !known {
		return nil, errors.New("unknown format")
	}
	reader, err := gzip.NewReader(base64.NewDecoder(base64.RawStdEncoding, strings.NewReader(encoded)))
	if err != nil {
		return nil, err
	}
	text, err := io.ReadAll(io.LimitReader(reader, maxRecordBytes+1))
	if err != nil {
		return nil, err
	}
	var r record
	err = json.Unmarshal(text, &r)
	return r, err
}

// Expiry returns when the first of the generated certificates expires. It returns false when there
// is none, or when g cannot be read, which Render reports.
func (g Generated) Expiry() (time.Time, bool) {
	r, err := g.decode()
	if err != nil {
		return time.Time{}, false
	}
	var earliest time.Time
	for _, result := range r {
		if end, ok := notAfter(result); ok && (earliest.IsZero() || end.Before(earliest)) {
			earliest = end
		}
	}
	return earliest, !earliest.IsZero()
}

func notAfter(result json.RawMessage) (time.Time, bool) {
	var pair struct{ Cert string }
	if json.Unmarshal(result, &pair) != nil {
		return time.Time{}, false
	}
	block, _ := pem.Decode([]byte(pair.Cert))
	if block == nil {
		return time.Time{}, false
	}
	certificate, err := x509.ParseCertificate(block.Bytes)
	if err != nil {
		return time.Time{}, false
	}
	return certificate.NotAfter, true
}
