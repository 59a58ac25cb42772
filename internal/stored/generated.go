package stored

import (
	"encoding/json"
	"fmt"
	"maps"
)

// maxGeneratedBytes keeps the record well within the 256 KiB that an object's annotations may hold.
const maxGeneratedBytes = 128 << 10

// Generated maps the key of a template's call to the certificate, password or other random value that it returned.
type Generated map[string]json.RawMessage

// Pack returns the record as it is stored, which is "" when it is empty.
func (g Generated) Pack() (string, error) {
	if len(g) == 0 {
		return "", nil
	}
	text, err := json.Marshal(g)
	if err != nil {
		return "", err
	}
	if len(text) > maxGeneratedBytes {
		return "", fmt.Errorf("the chart generates %d KiB of certificates and random values, and only %d KiB can be remembered: supply some as values",
			len(text)>>10, maxGeneratedBytes>>10)
	}
	return Pack(text), nil
}

// UnpackGenerated reads what Pack wrote.
func UnpackGenerated(packed string) (Generated, error) {
	if packed == "" {
		return nil, nil
	}
	return Unpack[Generated](packed, maxGeneratedBytes)
}

// MergeGenerated adds the newer record's values to the older one's. It returns the older one itself if that has them all.
func MergeGenerated(older, newer string) (string, error) {
	if older == "" || older == newer {
		return newer, nil
	}
	all, err := UnpackGenerated(older)
	if err != nil {
		return "", err
	}
	added, err := UnpackGenerated(newer)
	if err != nil {
		return "", err
	}
	merged := Generated{}
	maps.Copy(merged, added)
	maps.Copy(merged, all)
	if len(merged) == len(all) {
		return older, nil
	}
	return merged.Pack()
}
