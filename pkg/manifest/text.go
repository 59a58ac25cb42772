package manifest

import (
	"errors"
	"fmt"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Text returns data as UTF-8 without a byte order mark. UTF-16 is known by its mark.
func Text(data []byte) ([]byte, error) {
	if len(data) > MaxSize {
		return nil, fmt.Errorf("it is larger than the limit of %d MiB; split it", MaxSize>>20)
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil || !utf8.Valid(text) {
		return nil, errors.New("it is neither UTF-8 nor UTF-16 with a byte order mark; save it as UTF-8")
	}
	return text, nil
}
