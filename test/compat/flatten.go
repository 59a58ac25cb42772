package main

import (
	"fmt"
	"go/types"
	"regexp"
	"slices"
	"strings"
)

// flattener writes the API of a whole module as the declarations of one package, because apidiff follows an alias only
// within a package: it would call a type that has moved to internal/ a different type.
//
// The type T of pkg/plan is declared as pkg_plan__T. What users can name is declared as Pkg_plan__T.
type flattener struct {
	module       module
	imports      map[string]string
	declarations map[string]string
}

var (
	notInName = regexp.MustCompile(`[^A-Za-z0-9]`)
	// qualified finds what typeText's qualifier marks: a name of this module.
	qualified = regexp.MustCompile(`«([^»]+)»\.([\pL\pN_]+)`)
	// untypedZeros keep a constant's kind, which its exact value does not show.
	untypedZeros = map[types.BasicKind]string{types.UntypedRune: `'\x00' + `, types.UntypedFloat: "1.0 * "}
)

// api returns the module's exported API as Go source with empty functions.
func (m module) api() []byte {
	f := flattener{module: m, imports: map[string]string{}, declarations: map[string]string{}}
	for folder, p := range m.packages {
		if p.Name == "main" || slices.Contains(strings.Split(folder, "/"), "internal") {
			continue
		}
		for _, name := range p.Types.Scope().Names() {
			if object := p.Types.Scope().Lookup(name); object.Exported() {
				public := flatName(folder, name)
				public = strings.ToUpper(public[:1]) + public[1:]
				f.declarations[public] = f.export(public, object)
			}
		}
	}
	source := []byte("// Written by `make baseline`. flatten.go explains the names.\npackage api\n\n")
	for path, name := range sorted(f.imports) {
		source = fmt.Appendf(source, "import %s %q\n", name, path)
	}
	for _, declaration := range sorted(f.declarations) {
		source = fmt.Appendln(source, declaration)
	}
	return source
}

func flatName(folder, name string) string {
	if folder == "." {
		folder = "root"
	}
	return notInName.ReplaceAllString(folder, "_") + "__" + name
}

func (f flattener) export(name string, object types.Object) string {
	switch object := object.(type) {
	case *types.Const:
		if basic, ok := object.Type().(*types.Basic); ok && basic.Info()&types.IsUntyped != 0 {
			return fmt.Sprintf("const %s = %s%s", name, untypedZeros[basic.Kind()], object.Val().ExactString())
		}
		return fmt.Sprintf("const %s %s = %s", name, f.typeText(object.Type()), object.Val().ExactString())
	case *types.Func:
		return "func " + name + f.signature(object) + " {}" // A generic function must have a body.
	case *types.TypeName:
		parameters, arguments := f.typeParameters(object.Type())
		folder, _ := f.module.folder(object.Pkg().Path())
		return fmt.Sprintf("type %s%s = %s%s", name, parameters, f.declare(folder, object.Name()), arguments)
	}
	return fmt.Sprintf("var %s %s", name, f.typeText(object.Type()))
}

// typeText also declares the module's types that it mentions, wherever they are and whether exported or not.
func (f flattener) typeText(t types.Type) string {
	text := types.TypeString(t, func(p *types.Package) string {
		if folder, ours := f.module.folder(p.Path()); ours {
			return "«" + folder + "»"
		}
		f.imports[p.Path()] = notInName.ReplaceAllString(p.Path(), "_")
		return f.imports[p.Path()]
	})
	return qualified.ReplaceAllStringFunc(text, func(mention string) string {
		parts := qualified.FindStringSubmatch(mention)
		return f.declare(parts[1], parts[2])
	})
}

func (f flattener) signature(function *types.Func) string {
	return strings.TrimPrefix(f.typeText(function.Type()), "func")
}

func (f flattener) typeParameters(t types.Type) (parameters, arguments string) {
	generic, ok := t.(interface{ TypeParams() *types.TypeParamList })
	if !ok || generic.TypeParams().Len() == 0 {
		return "", ""
	}
	for p := range generic.TypeParams().TypeParams() {
		parameters += fmt.Sprintf("%s %s,", p, f.typeText(p.Constraint()))
		arguments += p.String() + ","
	}
	return "[" + parameters + "]", "[" + arguments + "]"
}

// declare returns the flat name of a type.
func (f flattener) declare(folder, name string) string {
	flat := flatName(folder, name)
	if _, begun := f.declarations[flat]; begun {
		return flat
	}
	f.declarations[flat] = "" // A type may mention itself.
	declared := f.module.packages[folder].Types.Scope().Lookup(name).Type()
	parameters, _ := f.typeParameters(declared)
	switch t := declared.(type) {
	case *types.Alias:
		f.declarations[flat] = fmt.Sprintf("type %s%s = %s", flat, parameters, f.typeText(t.Rhs()))
	case *types.Named:
		f.declarations[flat] = fmt.Sprintf("type %s%s %s%s", flat, parameters, f.underlying(t), f.methods(t))
	}
	return flat
}

func (f flattener) methods(t *types.Named) (text string) {
	for method := range t.Methods() {
		if method.Exported() || f.sealsInterface(method) {
			text += fmt.Sprintf("\nfunc (%s) %s%s", f.typeText(method.Signature().Recv().Type()), method.Name(), f.signature(method))
		}
	}
	return text
}

// sealsInterface finds the unexported methods that users rely on: those by which a type implements an interface.
func (f flattener) sealsInterface(method *types.Func) bool {
	scope := method.Pkg().Scope()
	return slices.ContainsFunc(scope.Names(), func(name string) bool {
		t := scope.Lookup(name).Type()
		found, _, _ := types.LookupFieldOrMethod(t, false, method.Pkg(), method.Name())
		return types.IsInterface(t) && found != nil
	})
}

// underlying keeps of a struct's unexported fields only what users notice: what they promote, and whether == compiles.
func (f flattener) underlying(t *types.Named) string {
	fields, ok := t.Underlying().(*types.Struct)
	if !ok {
		return f.typeText(t.Underlying())
	}
	text, incomparable := "struct {\n", ""
	for field := range fields.Fields() {
		embedsOurs := field.Embedded() && strings.Contains(f.typeText(field.Type()), "__")
		if field.Embedded() {
			text += "\t" + f.typeText(field.Type()) + "\n"
		}
		// Flattening renames an embedded type of ours, and with it the field.
		if field.Exported() && (!field.Embedded() || embedsOurs) {
			text += fmt.Sprintf("\t%s %s\n", field.Name(), f.typeText(field.Type()))
		}
		if !field.Exported() && !types.Comparable(field.Type()) {
			incomparable = "\t_ func()\n"
		}
	}
	return text + incomparable + "}"
}
