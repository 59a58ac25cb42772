package stored

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"errors"
	"io"
	"strings"
	"sync"
)

const packedPrefix = "v1."

// writers are reused, since a new one takes 800 KiB and every cluster's change packs a backup.
var writers = sync.Pool{New: func() any { return gzip.NewWriter(nil) }}

// Pack compresses the JSON of a record that is too large to store as it is.
func Pack(text []byte) string {
	var packed bytes.Buffer
	writer := writers.Get().(*gzip.Writer)
	defer writers.Put(writer)
	writer.Reset(&packed)
	// A buffer takes every write.
	_, _ = writer.Write(text)
	_ = writer.Close()
	return packedPrefix + base64.RawStdEncoding.EncodeToString(packed.Bytes())
}

// Unpack reads what Pack wrote. It fails on a record of more than limit bytes.
func Unpack[T any](packed string, limit int64) (record T, err error) {
	encoded, known := strings.CutPrefix(packed, packedPrefix)
	if !known {
		return record, errors.New("unknown format")
	}
	reader, err := gzip.NewReader(base64.NewDecoder(base64.RawStdEncoding, strings.NewReader(encoded)))
	if err != nil {
		return record, err
	}
	text, err := io.ReadAll(io.LimitReader(reader, limit+1))
	if err == nil {
		err = json.Unmarshal(text, &record)
	}
	return record, err
}
