package main

import (
	"fmt"
	"os"
	"reflect"

	"sigs.k8s.io/yaml"
)

// node is a mapping in a chart's values or in their schema.
type node = map[string]any

func readValues(path string) (values node, err error) {
	text, err := os.ReadFile(path)
	if err == nil {
		err = yaml.Unmarshal(text, &values)
	}
	return values, err
}

// defaultBreaks finds the defaults that are gone or changed, either of which changes a release that did not set them.
func defaultBreaks(released, current node) (breaks []string) {
	for key, before := range sorted(released) {
		after, ok := current[key]
		mapBefore, wasMap := before.(node)
		mapAfter, isMap := after.(node)
		switch {
		case !ok:
			breaks = append(breaks, key+": removed")
		case wasMap && isMap:
			for _, inner := range defaultBreaks(mapBefore, mapAfter) {
				breaks = append(breaks, key+"."+inner)
			}
		case !reflect.DeepEqual(before, after):
			breaks = append(breaks, fmt.Sprintf("%s: default changed from %#v to %#v", key, before, after))
		}
	}
	return breaks
}
