package main

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// schemas compares two versions of the chart's JSON schema.
type schemas struct {
	released, current node
	breaks            []string
}

// schemaBreaks finds values that the released schema accepts and the current one may refuse, or no longer names.
func schemaBreaks(released, current node) []string {
	s := schemas{released: released, current: current}
	s.compare("values", released, current)
	return s.breaks
}

func (s *schemas) compare(path string, released, current any) {
	if released == false { // Nothing was allowed here.
		return
	}
	if current == false {
		s.breaks = append(s.breaks, path+": no longer allowed")
		return
	}
	before, after := resolve(s.released, released), resolve(s.current, current)
	s.compareProperties(path, before, after)
	for keyword, now := range sorted(after) {
		switch was := before[keyword]; {
		case keyword == "items" || keyword == "additionalProperties":
			s.compare(path+".*", was, now)
		case !allowsAsMuch(keyword, was, now):
			s.breaks = append(s.breaks, fmt.Sprintf("%s: %s changed from %v to %v", path, keyword, was, now))
		}
	}
}

func (s *schemas) compareProperties(path string, before, after node) {
	named, _ := before["properties"].(node)
	nowNamed, _ := after["properties"].(node)
	for name, was := range sorted(named) {
		if now, ok := nowNamed[name]; ok {
			s.compare(path+"."+name, was, now)
		} else {
			s.breaks = append(s.breaks, path+"."+name+": removed")
		}
	}
	for name, now := range sorted(nowNamed) {
		if _, ok := named[name]; !ok {
			s.compare(path+"."+name, before["additionalProperties"], now)
		}
	}
}

// resolve follows a local $ref. Any other stays, and is compared as text.
func resolve(root node, schema any) node {
	n, _ := schema.(node)
	ref, _ := n["$ref"].(string)
	pointer, local := strings.CutPrefix(ref, "#/")
	if !local {
		return n
	}
	n = root
	for key := range strings.SplitSeq(pointer, "/") {
		n, _ = n[key].(node)
	}
	return resolve(root, n)
}

// allowsAsMuch takes any change to a keyword that it does not know for a restriction.
func allowsAsMuch(keyword string, was, now any) bool {
	bound, bounded := was.(float64)
	newBound, _ := now.(float64)
	switch keyword {
	case "properties", "definitions", "$defs", "$schema", "$comment", "title", "description", "default", "examples", "deprecated":
		return true
	case "type", "enum":
		allowed := listOf(now)
		if keyword == "type" && slices.Contains(allowed, `"number"`) {
			allowed = append(allowed, `"integer"`)
		}
		return was != nil && len(missing(listOf(was), allowed)) == 0
	case "required":
		return len(missing(listOf(now), listOf(was))) == 0
	case "minimum", "minLength", "minItems":
		return bounded && newBound <= bound
	case "maximum", "maxLength", "maxItems":
		return bounded && newBound >= bound
	}
	return reflect.DeepEqual(was, now)
}

func listOf(value any) (texts []string) {
	items, ok := value.([]any)
	if !ok {
		items = []any{value}
	}
	for _, item := range items {
		texts = append(texts, fmt.Sprintf("%#v", item))
	}
	return texts
}
