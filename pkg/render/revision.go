package render

import "github.com/berth-addon/berth/pkg/addon"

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
