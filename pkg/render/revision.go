package render

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"

	"github.com/berth-addon/berth/pkg/addon"
)

// revisionOf hashes the objects that are not hook Jobs or Pods. Hubs store the result, and any change to how it
// is made would run every upgrade hook again. How the objects are treated is no part of it.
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
