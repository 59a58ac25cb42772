package work

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	"github.com/berth-addon/berth/internal/stored"
)

// An object that must outlive its work has no owner, so only a mark tells a later look whose it is. The mark is put on
// as a work is written and taken off as one is read. It is no part of the digest, and so never a reason to write.

// markBytes is the most that it adds to a manifest.
const markBytes = 128

// marked returns the item's manifest as the work holds it.
func (d Desired) marked(item Item) []byte {
	switch {
	case !d.Role.Payload() && d.Role != Hook:
		return item.Raw
	case item.readOnly():
		return item.Raw
	case item.ignoresFields():
		// Any change of such a manifest resets the fields that others wrote. Its field manager names the addon.
		return item.Raw
	}
	return withField(item.Raw, []string{"metadata", "annotations", stored.MarkPrefix + d.Addon}, strconv.AppendQuote(nil, strconv.FormatBool(!d.HandedBack)))
}

// withField decodes only the objects along the path. If the field's key exists it reads no further, which spares a CRD's schema.
func withField(object []byte, path []string, value []byte) []byte {
	if len(path) == 0 {
		return value
	}
	stream := json.NewDecoder(bytes.NewReader(object))
	for opening, _ := stream.Token(); opening == json.Delim('{') && stream.More(); {
		var field json.RawMessage
		key, _ := stream.Token() // Decode fails too.
		if stream.Decode(&field) != nil {
			break
		}
		if end := int(stream.InputOffset()); key == path[0] {
			return slices.Concat(object[:end-len(field)], withField(field, path[1:], value), object[end:])
		}
	}
	var fields map[string]json.RawMessage
	if _ = json.Unmarshal(object, &fields); fields == nil {
		fields = map[string]json.RawMessage{}
	}
	fields[path[0]] = withField(fields[path[0]], path[1:], value)
	text, _ := json.Marshal(fields) // Each part was JSON a moment ago.
	return text
}

// unmarked undoes marked on the compact JSON that a hub returns.
func unmarked(raw []byte, addonName string) []byte {
	key := `"` + stored.MarkPrefix + addonName + `":`
	if !bytes.Contains(raw, []byte(key)) {
		return raw
	}
	for _, place := range []string{`"annotations":{%s},`, `%s,`, `,%s`} {
		for _, value := range []string{`"true"`, `"false"`} {
			if before, after, found := bytes.Cut(raw, fmt.Appendf(nil, place, key+value)); found {
				return append(before[:len(before):len(before)], after...)
			}
		}
	}
	return raw
}
