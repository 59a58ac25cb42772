package render

// mapAt returns the live map at the path, or nil.
func mapAt(node map[string]any, path ...string) map[string]any {
	for _, key := range path {
		node, _ = node[key].(map[string]any)
	}
	return node
}

// mapsAt returns the live maps of the list under the key.
func mapsAt(node map[string]any, key string) []map[string]any {
	list, _ := node[key].([]any)
	var found []map[string]any
	for _, item := range list {
		if item, ok := item.(map[string]any); ok {
			found = append(found, item)
		}
	}
	return found
}

func textAt(node map[string]any, key string) string {
	text, _ := node[key].(string)
	return text
}

func appendAt(node map[string]any, key string, item map[string]any) {
	list, _ := node[key].([]any)
	node[key] = append(list, item)
}

// eachText calls visit with every string in a tree, and the nearest key above it.
func eachText(key string, value any, visit func(key, text string)) {
	switch value := value.(type) {
	case string:
		visit(key, value)
	case map[string]any:
		for key, child := range value {
			eachText(key, child, visit)
		}
	case []any:
		for _, child := range value {
			eachText(key, child, visit)
		}
	}
}

// rewriteTexts returns a copy of a value in which each text, and each key of a map, has gone through rewrite.
func rewriteTexts(value any, rewrite func(text string, isKey bool) string) any {
	switch value := value.(type) {
	case string:
		return rewrite(value, false)
	case map[string]any:
		fields := make(map[string]any, len(value))
		for key, child := range value {
			fields[rewrite(key, true)] = rewriteTexts(child, rewrite)
		}
		return fields
	case []any:
		items := make([]any, len(value))
		for i, child := range value {
			items[i] = rewriteTexts(child, rewrite)
		}
		return items
	}
	return value
}

func isScalar(value any) bool {
	switch value.(type) {
	case map[string]any, []any:
		return false
	}
	return true
}
