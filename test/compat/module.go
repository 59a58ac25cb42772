package main

import (
	"errors"
	"fmt"
	"go/ast"
	"go/types"
	"iter"
	"maps"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"
)

// module is the type-checked source of a Go module, without test/ and hack/.
type module struct {
	dir, path string
	// packages are keyed by their folder.
	packages map[string]*packages.Package
}

func loadModule(dir string) (module, error) {
	listed, err := load(dir, packages.NeedModule, "./...")
	if err != nil {
		return module{}, err
	}
	if len(listed) == 0 {
		return module{}, fmt.Errorf("%s has no Go package; run this from the module's root", dir)
	}
	m := module{dir: dir, path: listed[0].Module.Path, packages: map[string]*packages.Package{}}
	var paths []string
	for _, p := range listed {
		folder, _ := m.folder(p.PkgPath)
		if top, _, _ := strings.Cut(folder, "/"); top != "test" && top != "hack" {
			paths = append(paths, p.PkgPath)
		}
	}
	loaded, err := load(dir, packages.NeedTypes|packages.NeedSyntax|packages.NeedTypesInfo, paths...)
	for _, p := range loaded {
		folder, _ := m.folder(p.PkgPath)
		m.packages[folder] = p
	}
	return m, err
}

func load(dir string, mode packages.LoadMode, patterns ...string) ([]*packages.Package, error) {
	loaded, err := packages.Load(&packages.Config{Dir: dir, Mode: packages.NeedName | mode}, patterns...)
	for _, p := range loaded {
		for _, problem := range p.Errors {
			err = errors.Join(err, problem)
		}
	}
	return loaded, err
}

// folder says where a package is in the module, if it is.
func (m module) folder(importPath string) (string, bool) {
	if importPath == m.path {
		return ".", true
	}
	return strings.CutPrefix(importPath, m.path+"/")
}

func (m module) calls() iter.Seq2[*ast.CallExpr, *types.Info] {
	return func(yield func(*ast.CallExpr, *types.Info) bool) {
		for _, p := range sorted(m.packages) {
			for _, file := range p.Syntax {
				for n := range ast.Preorder(file) {
					if call, ok := n.(*ast.CallExpr); ok && !yield(call, p.TypesInfo) {
						return
					}
				}
			}
		}
	}
}

func sorted[V any](m map[string]V) iter.Seq2[string, V] {
	return func(yield func(string, V) bool) {
		for _, key := range slices.Sorted(maps.Keys(m)) {
			if !yield(key, m[key]) {
				return
			}
		}
	}
}
