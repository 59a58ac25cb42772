package convert

func mapAt(fields map[string]any, keys ...string) map[string]any {
	for _, key := range keys {
		fields, _ = fields[key].(map[string]any)
	}
	return fields
}

func mapsAt(fields map[string]any, key string) (found []map[string]any) {
	items, _ := fields[key].([]any)
	for _, item := range items {
		if entry, ok := item.(map[string]any); ok {
			found = append(found, entry)
		}
	}
	return found
}

func appendAt(fields map[string]any, key string, item any) {
	items, _ := fields[key].([]any)
	fields[key] = append(items, item)
}
