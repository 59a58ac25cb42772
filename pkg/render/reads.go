package render

import (
	"slices"
	"strings"
	"text/template/parse"

	chart "helm.sh/helm/v4/pkg/chart/v2"
)

// use says how a chart's templates read one of its top-level values.
type use int

const (
	unread use = iota
	needed
	// optional is a value that some template tests for, or has a default for.
	optional
)

// tolerant names the template functions that expect an argument to be absent at times.
var tolerant = []string{"and", "coalesce", "default", "dig", "empty", "hasKey", "kindIs", "not", "or"}

// reader finds the values that templates read. A render could not tell, since a map does not know who looks into it.
type reader struct {
	uses  map[string]use
	trees map[string]*parse.Tree
	// aliases are the variables that hold .Values, and called the named templates that are given it.
	aliases, called map[string]bool
}

// readsOf returns how the chart reads its values. It is empty if the chart mentions none of the names.
func readsOf(c *chart.Chart, given map[string]any, names []string) map[string]use {
	texts := templateTexts(c, given)
	if !slices.ContainsFunc(texts, func(text string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return strings.Contains(text, name) })
	}) {
		return nil
	}
	r := reader{uses: map[string]use{}, trees: map[string]*parse.Tree{}, called: map[string]bool{}}
	var all []*parse.Tree
	for _, text := range texts {
		trees, parser := map[string]*parse.Tree{}, parse.New("")
		parser.Mode = parse.SkipFuncCheck
		_, _ = parser.Parse(text, "", "", trees) // The render reports a template that does not parse.
		for name, tree := range trees {
			r.trees[name], all = tree, append(all, tree)
		}
	}
	for _, tree := range all {
		r.template(tree, false)
	}
	return r.uses
}

// templateTexts returns what may run with the chart's own values: also a library's templates, and what tpl may be given.
func templateTexts(c *chart.Chart, given map[string]any) []string {
	var texts []string
	add := func(_, text string) {
		if strings.Contains(text, "{{") {
			texts = append(texts, text)
		}
	}
	eachChart(c, func(part *chart.Chart) {
		if part == c || part.Metadata.Type == "library" {
			for _, file := range slices.Concat(part.Templates, part.Files) {
				if !strings.HasSuffix(file.Name, notesSuffix) && !strings.HasSuffix(file.Name, ".md") {
					add("", string(file.Data))
				}
			}
		}
	})
	eachText("", []any{c.Values, given}, add)
	return texts
}

// template has a receiver of its own, because each template has its own variables.
func (r reader) template(tree *parse.Tree, dot bool) {
	r.aliases = map[string]bool{"$": dot}
	r.list(tree.Root, dot)
}

// list reads the nodes. Here and below, dot says whether the dot is .Values.
func (r reader) list(list *parse.ListNode, dot bool) {
	if list == nil {
		return
	}
	for _, node := range list.Nodes {
		switch node := node.(type) {
		case *parse.ActionNode:
			r.pipe(node.Pipe, dot, needed)
		case *parse.TemplateNode:
			r.pipe(node.Pipe, dot, needed)
			r.call(node.Name, r.isValues(node.Pipe, dot))
		case *parse.IfNode:
			r.branch(node.BranchNode, dot, dot)
		case *parse.WithNode:
			r.branch(node.BranchNode, dot, r.isValues(node.Pipe, dot))
		case *parse.RangeNode:
			r.branch(node.BranchNode, dot, false)
		}
	}
}

func (r reader) branch(branch parse.BranchNode, dot, inside bool) {
	how := needed
	if len(branch.Pipe.Cmds[0].Args) == 1 {
		how = optional
	}
	r.pipe(branch.Pipe, dot, how)
	r.list(branch.List, inside)
	r.list(branch.ElseList, dot)
}

func (r reader) call(name string, withValues bool) {
	if tree := r.trees[name]; tree != nil && withValues && !r.called[name] {
		r.called[name] = true
		r.template(tree, true)
	}
}

func (r reader) pipe(pipe *parse.PipeNode, dot bool, how use) {
	if pipe == nil {
		return
	}
	for _, command := range slices.Backward(pipe.Cmds) {
		if slices.Contains(tolerant, command.Args[0].String()) {
			how = optional
		}
		r.command(command.Args, dot, how)
	}
	for _, variable := range pipe.Decl {
		r.aliases[variable.Ident[0]] = r.isValues(pipe, dot)
	}
}

func (r reader) command(args []parse.Node, dot bool, how use) {
	function := args[0].String()
	given := slices.ContainsFunc(args, func(arg parse.Node) bool { return r.isValues(arg, dot) })
	if i := slices.IndexFunc(args, func(arg parse.Node) bool { return arg.Type() == parse.NodeString }); given && i >= 0 {
		switch name := args[i].(*parse.StringNode).Text; function {
		case "include":
			r.call(name, true)
		case "index", "get", "pluck", "dig", "hasKey":
			r.uses[name] = max(r.uses[name], how)
		}
	}
	for i, arg := range args {
		how := how
		if function == "eq" || function == "ne" || function == "default" && i == 1 {
			how = needed
		}
		if path, ok := r.path(arg, dot); ok && len(path) > 0 {
			r.uses[path[0]] = max(r.uses[path[0]], how)
		} else if inner, ok := arg.(*parse.PipeNode); ok {
			r.pipe(inner, dot, how)
		}
	}
}

func (r reader) isValues(node parse.Node, dot bool) bool {
	path, ok := r.path(node, dot)
	return ok && len(path) == 0
}

// path returns the keys below .Values that the node stands for, if it stands for any value.
func (r reader) path(node parse.Node, dot bool) (keys []string, ok bool) {
	switch node := node.(type) {
	case *parse.DotNode:
		ok = dot
	case *parse.FieldNode:
		keys, ok = node.Ident, dot
	case *parse.VariableNode:
		keys, ok = node.Ident[1:], r.aliases[node.Ident[0]]
	case *parse.ChainNode:
		keys, ok = r.path(node.Node, dot)
		keys = slices.Concat(keys, node.Field)
	case *parse.PipeNode:
		if node != nil && len(node.Cmds) == 1 && len(node.Cmds[0].Args) == 1 {
			return r.path(node.Cmds[0].Args[0], dot)
		}
	}
	if i := slices.Index(keys, "Values"); !ok && i >= 0 {
		return keys[i+1:], true
	}
	return keys, ok
}
