package check

import (
	"path"
	"slices"
	"text/template/parse"

	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"
)

// lookups reads the templates, not a render, so that it finds a call which another value would enable.
func lookups(c *chart.Chart) []Finding {
	if c == nil {
		return nil
	}
	var findings []Finding
	for _, file := range c.Templates {
		if usesLookup(file) {
			findings = append(findings, Finding{Info, path.Join(c.ChartFullPath(), file.Name),
				"It calls lookup. The manager asks each cluster for a named object, and offline commands render as if nothing were found.",
				"Nothing, unless it looks up a list, or a Secret in another namespace that lookupSecrets does not name."})
		}
	}
	for _, sub := range c.Dependencies() {
		findings = append(findings, lookups(sub)...)
	}
	return findings
}

// usesLookup returns false for a file that does not parse, which the render reports.
func usesLookup(file *common.File) bool {
	trees := map[string]*parse.Tree{}
	parser := parse.New(file.Name)
	parser.Mode = parse.SkipFuncCheck
	if _, err := parser.Parse(string(file.Data), "", "", trees); err != nil {
		return false
	}
	for _, tree := range trees {
		if callsLookup(tree.Root) {
			return true
		}
	}
	return false
}

func callsLookup(node parse.Node) bool {
	switch node := node.(type) {
	case *parse.IdentifierNode:
		return node.Ident == "lookup"
	case *parse.ListNode:
		return node != nil && slices.ContainsFunc(node.Nodes, callsLookup)
	case *parse.PipeNode:
		return node != nil && slices.ContainsFunc(node.Cmds, func(command *parse.CommandNode) bool {
			return slices.ContainsFunc(command.Args, callsLookup)
		})
	case *parse.ActionNode:
		return callsLookup(node.Pipe)
	case *parse.TemplateNode:
		return callsLookup(node.Pipe)
	case *parse.ChainNode:
		return callsLookup(node.Node)
	case *parse.IfNode:
		return branchCallsLookup(node.BranchNode)
	case *parse.RangeNode:
		return branchCallsLookup(node.BranchNode)
	case *parse.WithNode:
		return branchCallsLookup(node.BranchNode)
	}
	return false
}

func branchCallsLookup(branch parse.BranchNode) bool {
	return callsLookup(branch.Pipe) || callsLookup(branch.List) || callsLookup(branch.ElseList)
}
