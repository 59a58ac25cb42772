package workagent

import (
	"slices"
	"sync"

	"github.com/google/cel-go/cel"
	"open-cluster-management.io/sdk-go/pkg/cel/common"
	"open-cluster-management.io/sdk-go/pkg/cel/library"
)

// costLimit is what Kubernetes, and so OCM, allows one expression of a rule. OCM sets none for a message.
const costLimit = 1_000_000

var (
	ruleCompiler    = newCompiler(nil, cel.CostLimit(costLimit))
	messageCompiler = newCompiler([]cel.EnvOption{cel.Variable("result", cel.BoolType)})
)

// compiler keeps its programs, since the reporter evaluates each several times a second.
type compiler struct {
	env      func() (*cel.Env, error)
	options  []cel.ProgramOption
	programs sync.Map
}

func newCompiler(variables []cel.EnvOption, options ...cel.ProgramOption) *compiler {
	return &compiler{options: options, env: sync.OnceValues(func() (*cel.Env, error) {
		return cel.NewEnv(slices.Concat(common.BaseEnvOpts, variables, []cel.EnvOption{library.ConditionsLib(), cel.Variable("object", cel.DynType)})...)
	})}
}

func (c *compiler) compile(expression string) (cel.Program, error) {
	kept, _ := c.programs.Load(expression)
	if program, ok := kept.(cel.Program); ok {
		return program, nil
	}
	env, err := c.env()
	if err != nil {
		return nil, err
	}
	tree, issues := env.Compile(expression)
	if err := issues.Err(); err != nil {
		return nil, err
	}
	program, err := env.Program(tree, c.options...)
	if err == nil {
		c.programs.Store(expression, program)
	}
	return program, err
}
