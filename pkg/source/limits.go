package source

import (
	"bytes"
	"fmt"
	"strings"
)

// The limits on one source, with its subcharts unpacked.
const (
	maxBytes = 100 << 20
	maxFiles = 10_000
	maxDepth = 32
)

var errTooLarge = fmt.Errorf("it is larger than the limit of %d MiB", maxBytes>>20)

// budget counts what one source has used of the limits.
type budget struct {
	bytes int64
	files int
}

// spend is called before a file is read, so that an oversized one costs nothing.
func (b *budget) spend(name string, size int64) error {
	b.files++
	switch {
	case size > maxBytes-b.bytes:
		return fmt.Errorf("%s takes the source past the limit of %d MiB", name, maxBytes>>20)
	case b.files > maxFiles:
		return fmt.Errorf("the source has more than the limit of %d files and folders", maxFiles)
	case strings.Count(name, "/") >= maxDepth:
		return fmt.Errorf("%s nests deeper than the limit of %d folders", name, maxDepth)
	}
	b.bytes += size
	return nil
}

// maxValues bounds the YAML that is parsed at once. A value takes a hundred times the two bytes that can spell it.
const maxValues = 1_000_000

var errTooManyValues = fmt.Errorf("it has more than the limit of %d values", maxValues)

// countValues estimates how many values a YAML text has, without parsing it.
func countValues(text []byte) (count int) {
	for _, separator := range []string{"\n", "\r", ",", "[", "{", "- ", ": ", "? "} {
		count += bytes.Count(text, []byte(separator))
	}
	return count
}

// weight is what a chart's settings come to with their aliases expanded. The limit on those is for each file alone.
type weight struct {
	values, bytes int
}

func (w *weight) add(value any) {
	w.values++
	switch value := value.(type) {
	case string:
		w.bytes += len(value)
	case []any:
		for _, item := range value {
			w.add(item)
		}
	case map[string]any:
		for key, item := range value {
			w.bytes += len(key)
			w.add(item)
		}
	}
}
