package main

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/types"
	"regexp"
	"slices"
)

// metrics holds the labels of each metric.
type metrics map[string][]string

var (
	metricName = regexp.MustCompile(`^berth_\w+$`)
	labelName  = regexp.MustCompile(`^[a-z_]+$`)
)

// metrics reads the source, because a manager exports most of them only once something has happened.
// A metric is a call that is given its name, and its labels are the single words that the same call is given.
func (m module) metrics() metrics {
	all := metrics{}
	for call, info := range m.calls() {
		words := constantArguments(call, info)
		if i := slices.IndexFunc(words, metricName.MatchString); i >= 0 {
			name := words[i]
			all[name] = append(all[name], slices.DeleteFunc(words, func(word string) bool { return word == name || !labelName.MatchString(word) })...)
		}
	}
	return all
}

func constantArguments(call *ast.CallExpr, info *types.Info) (texts []string) {
	for _, argument := range call.Args {
		ast.Inspect(argument, func(n ast.Node) bool {
			expression, _ := n.(ast.Expr)
			if value := info.Types[expression].Value; value != nil && value.Kind() == constant.String {
				texts = append(texts, constant.StringVal(value))
				return false
			}
			_, nested := n.(*ast.CallExpr)
			return !nested
		})
	}
	return texts
}

func metricBreaks(released, current metrics) (breaks []string) {
	for name, before := range sorted(released) {
		after, ok := current[name]
		if !ok {
			breaks = append(breaks, name+": removed")
			continue
		}
		for _, label := range missing(before, after) {
			breaks = append(breaks, fmt.Sprintf("%s: label %s removed", name, label))
		}
	}
	return breaks
}
