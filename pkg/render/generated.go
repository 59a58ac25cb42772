package render

import (
	"encoding/json"
	"fmt"

	"github.com/berth-addon/berth/internal/stored"
)

// maxRecordBytes keeps a Generated well within the 256 KiB that an object's annotations may hold.
const maxRecordBytes = 128 << 10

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
	return Generated(stored.Pack(text)), nil
}

func (g Generated) decode() (record, error) {
	if g == "" {
		return nil, nil
	}
	return stored.Unpack[record](string(g), maxRecordBytes)
}
