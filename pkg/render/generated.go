package render

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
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
