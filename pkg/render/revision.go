package render

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"

	"github.com/berth-addon/berth/pkg/addon"
)

// revisionOf hashes the objects that are not hooks. Hubs store the result, and any change to how it
// is made would run every upgrade hook again. It has always hashed the objects alone, and not how they
// are treated: addon.Object took its encoding from the object that it embeds.
func revisionOf(objs []addon.Object) (string, error) {
	lasting := []map[string]any{}
	for _, obj := range objs {
		if !obj.Once {
			lasting = append(lasting, obj.Object)
		}
	}
	return digest(lasting)
}

func hooksRevisionOf(hooks []addon.Hook) (string, error) {
	var parts []any
	for _, h := range hooks {
		parts = append(parts, h.Object.Object, h.Events)
	}
	return digest(parts)
}

// digest returns a short hash of the value's JSON.
func digest(value any) (string, error) {
	hash := sha256.New()
	if err := json.NewEncoder(hash).Encode(value); err != nil {
		return "", err
	}
	return hex.EncodeToString(hash.Sum(nil)[:10]), nil
}
