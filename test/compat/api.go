package main

import (
	"errors"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"regexp"
	"strings"

	"golang.org/x/exp/apidiff"
	"golang.org/x/tools/go/packages"
)

// flatNames finds the names that flatName makes.
var flatNames = regexp.MustCompile(`(?:api\.)?(\w+?)__`)

// apiBreaks compares two results of api, both against the dependencies that the module has now.
func (m module) apiBreaks(released, current []byte) ([]string, error) {
	files := token.NewFileSet()
	before, errBefore := parser.ParseFile(files, "the released API", released, 0)
	after, errAfter := parser.ParseFile(files, "the current API", current, 0)
	if err := errors.Join(errBefore, errAfter); err != nil {
		return nil, err
	}
	imports, err := m.importsOf(before, after)
	if err != nil {
		return nil, err
	}
	config := types.Config{Importer: imports, IgnoreFuncBodies: true}
	older, errBefore := config.Check("api", files, []*ast.File{before}, nil)
	newer, errAfter := config.Check("api", files, []*ast.File{after}, nil)
	if err := errors.Join(errBefore, errAfter); err != nil {
		return nil, err
	}
	var breaks []string
	for _, change := range apidiff.Changes(older, newer).Changes {
		if !change.Compatible {
			breaks = append(breaks, flatNames.ReplaceAllStringFunc(change.Message, unflatten))
		}
	}
	return breaks, nil
}

func unflatten(prefix string) string {
	return strings.ToLower(strings.ReplaceAll(flatNames.FindStringSubmatch(prefix)[1], "_", "/")) + "."
}

// importer holds packages by their import path.
type importer map[string]*types.Package

func (i importer) Import(path string) (*types.Package, error) { return i[path], nil }

func (m module) importsOf(files ...*ast.File) (importer, error) {
	paths := []string{"unsafe"} // With no pattern, the current folder would be loaded.
	for _, file := range files {
		for _, spec := range file.Imports {
			paths = append(paths, strings.Trim(spec.Path.Value, `"`))
		}
	}
	loaded, err := load(m.dir, packages.NeedTypes, paths...)
	imports := importer{}
	for _, p := range loaded {
		imports[p.PkgPath] = p.Types
	}
	return imports, err
}
