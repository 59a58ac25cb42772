package main

import (
	"cmp"
	"fmt"
	"go/types"
	"reflect"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"
)

// printed names the type that each command gives to encodeMethod, as FOLDER.NAME.
var printed = map[string]string{
	"check":            "pkg/cli.checkReport",
	"explain":          "pkg/fleet.Explanation",
	"explain --values": "pkg/cli.explainedValues",
	"history":          "pkg/cli.historyReport",
	"plan":             "pkg/fleet.Forecast",
	"status":           "pkg/cli.statusReport",
	"status --watch":   "pkg/fleet.Row",
}

const (
	// encodeMethod writes -o json and -o yaml.
	encodeMethod = "outputFlag).encode"
	// objectList holds Kubernetes objects, which have no fields of Berth's.
	objectList = "*k8s.io/apimachinery/pkg/apis/meta/v1/unstructured.UnstructuredList"
	optional   = ", if not empty"
)

// outputs holds, for each command, the JSON type at each path.
type outputs map[string]fields

type fields map[string]string

// outputs fails unless the table lists exactly what is encoded, so that it cannot pin a type that nothing prints.
func (m module) outputs(table map[string]string) (outputs, error) {
	encoded, all := m.encodedTypes(), outputs{}
	unlisted := slices.Clone(encoded)
	for command, name := range sorted(table) {
		t := m.lookUp(name)
		same := func(other types.Type) bool { return types.Identical(t, other) }
		if !slices.ContainsFunc(encoded, same) {
			return nil, fmt.Errorf("no command prints %s; name the type that %s prints in test/compat/output.go", name, command)
		}
		unlisted = slices.DeleteFunc(unlisted, same)
		all[command] = fields{}
		all[command].add("$", t, nil)
	}
	if len(unlisted) > 0 {
		return nil, fmt.Errorf("a command prints %s, whose fields nothing pins; add it in test/compat/output.go", unlisted[0])
	}
	return all, nil
}

func (m module) encodedTypes() (encoded []types.Type) {
	for call, info := range m.calls() {
		if callee := typeutil.StaticCallee(info, call); callee != nil && strings.HasSuffix(callee.FullName(), encodeMethod) {
			encoded = append(encoded, info.TypeOf(call.Args[len(call.Args)-1]))
		}
	}
	return slices.DeleteFunc(encoded, func(t types.Type) bool { return t.String() == objectList })
}

func (m module) lookUp(qualifiedName string) types.Type {
	folder, name, _ := strings.Cut(qualifiedName, ".")
	if p := m.packages[folder]; p != nil && p.Types.Scope().Lookup(name) != nil {
		return p.Types.Scope().Lookup(name).Type()
	}
	return types.Typ[types.Invalid]
}

// add follows encoding/json. within holds the enclosing types, so that a recursive one ends.
func (f fields) add(path string, t types.Type, within []types.Type) {
	t = types.Unalias(t)
	if marshals(t) || slices.Contains(within, t) {
		f[path] = types.TypeString(t, func(*types.Package) string { return "" })
		return
	}
	within = append(within, t)
	switch u := t.Underlying().(type) {
	case *types.Pointer:
		f.add(path, u.Elem(), within)
	case *types.Map:
		f[path] = "object"
		f.add(path+".*", u.Elem(), within)
	case interface{ Elem() types.Type }:
		f[path] = "array"
		f.add(path+"[]", u.Elem(), within)
	case *types.Struct:
		f[path] = "object"
		f.addStruct(path, u, within)
	default:
		f[path] = scalar(u)
	}
}

func (f fields) addStruct(path string, s *types.Struct, within []types.Type) {
	for i := range s.NumFields() {
		field, tag := s.Field(i), strings.Split(reflect.StructTag(s.Tag(i)).Get("json"), ",")
		switch name := cmp.Or(tag[0], field.Name()); {
		case field.Embedded() && tag[0] == "":
			f.add(path, field.Type(), within)
		case field.Exported() && name != "-":
			f.add(path+"."+name, field.Type(), within)
			if slices.Contains(tag[1:], "string") {
				f[path+"."+name] = "string"
			}
			if slices.Contains(tag[1:], "omitempty") || slices.Contains(tag[1:], "omitzero") {
				f[path+"."+name] += optional
			}
		}
	}
}

// marshals is true of a type that writes its own JSON, which its fields then say nothing about.
func marshals(t types.Type) bool {
	return slices.ContainsFunc([]string{"MarshalJSON", "MarshalText"}, func(name string) bool {
		method, _, _ := types.LookupFieldOrMethod(t, true, nil, name)
		return method != nil
	})
}

func scalar(t types.Type) string {
	basic, ok := t.(*types.Basic)
	switch {
	case !ok:
		return "any"
	case basic.Info()&types.IsInteger != 0:
		return "integer"
	case basic.Info()&types.IsFloat != 0:
		return "number"
	}
	return basic.Name()
}

func outputBreaks(released, current outputs) (breaks []string) {
	for command, before := range sorted(released) {
		for path, was := range sorted(before) {
			switch now, ok := current[command][path]; {
			case !ok:
				breaks = append(breaks, fmt.Sprintf("%s -o json, %s: removed", command, path))
			case now != was && now+optional != was:
				breaks = append(breaks, fmt.Sprintf("%s -o json, %s: changed from %q to %q", command, path, was, now))
			}
		}
	}
	return breaks
}
