package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/spf13/cobra"
	"sigs.k8s.io/yaml"
)

func TestCompat(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "The compatibility check")
}

// releasedModule is a small module with an API, an output and a metric. A line "-- PATH" starts a file.
const releasedModule = `-- go.mod
module example.test/m
go 1.26
-- pkg/plan/plan.go
package plan
import "unsafe"
type State string
const (Ready State = "Ready"; Ratio = 0.5; Comma = ',')
type Base struct{ ID int ` + "`json:\"id\"`" + ` }
func (Base) Kind() string { return "" }
type Row struct {
	Base
	Name string ` + "`json:\"name\"`" + `
	State State ` + "`json:\"state,omitempty\"`" + `
	Next *Row ` + "`json:\"next\"`" + `
	hidden int
}
func (r *Row) Describe(wide bool) string { return "" }
type Set[T comparable] map[T]bool
func (s Set[T]) Has(T) bool { return true }
type Sealed interface{ seal() }
func (State) seal() {}
type secret struct{ Size uintptr }
func Secret(unsafe.Pointer) secret { return secret{} }
func Keys[T comparable](Set[T]) []T { return nil }
-- pkg/cli/cli.go
package cli
import "example.test/m/pkg/plan"
func First(rows []plan.Row) plan.Row { return rows[0] }
type outputFlag struct{}
func (*outputFlag) encode(value any) {}
func counter(name, help string, labels ...string) {}
func run(o *outputFlag) {
	o.encode(plan.Row{})
	counter("berth_writes_total", "Writes.", "addon", "verb")
}
-- test/lab/lab.go
package lab
func Start() {}
`

// moved turns pkg/plan into aliases and wrappers of an internal package.
var moved = []string{"-- pkg/plan/plan.go\npackage plan", `-- pkg/plan/plan.go
package plan
import ("unsafe"; "example.test/m/internal/core")
type (State = core.State; Base = core.Base; Row = core.Row; Sealed = core.Sealed; Set[T comparable] = core.Set[T])
const (Ready = core.Ready; Ratio = core.Ratio; Comma = core.Comma)
var Secret func(unsafe.Pointer) core.Hidden = core.Secret
func Keys[T comparable](s Set[T]) []T { return core.Keys(s) }
-- internal/core/core.go
package core`, "type secret ", "type Hidden = secret\ntype secret "}

// edited replaces each first text of a pair by the second, in turn.
func edited(text string, pairs ...string) string {
	GinkgoHelper()
	for i := 0; i < len(pairs); i += 2 {
		Expect(text).To(ContainSubstring(pairs[i]))
		text = strings.ReplaceAll(text, pairs[i], pairs[i+1])
	}
	return text
}

func surfacesOf(archive string) []surface {
	GinkgoHelper()
	dir := GinkgoT().TempDir()
	for _, file := range strings.Split("\n"+archive, "\n-- ")[1:] {
		name, text, _ := strings.Cut(file, "\n")
		Expect(os.MkdirAll(filepath.Join(dir, filepath.Dir(name)), 0o755)).To(Succeed())
		Expect(os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644)).To(Succeed())
	}
	m, err := loadModule(dir)
	Expect(err).NotTo(HaveOccurred())
	return sourceSurfaces(m, map[string]string{"status": "pkg/plan.Row"})
}

var _ = Describe("a change to the source", Ordered, ContinueOnFailure, func() {
	var baseline string
	BeforeAll(func() {
		baseline = GinkgoT().TempDir()
		for _, s := range surfacesOf(releasedModule) {
			Expect(s.write(baseline)).To(Succeed())
		}
	})
	check := func(edits ...string) (text string) {
		for _, s := range surfacesOf(edited(releasedModule, edits...)) {
			if err := s.check(baseline); err != nil {
				text += err.Error() + "\n"
			}
		}
		return text
	}

	It("passes if it only adds, or touches what users cannot see", func() {
		Expect(check("hidden int", "other string; More int", "func Start() {}", "", "wide bool", "long bool",
			"type State", "func New() {}\ntype State", `"verb"`, `"verb", "resource"`, "state,omitempty", "state")).To(BeEmpty())
	})

	It("passes if it moves types to internal/ behind aliases", func() {
		Expect(check(moved...)).To(BeEmpty())
	})

	It("fails if a type changes behind its alias", func() {
		Expect(check(append(moved, "Name string", "Title string")...)).To(ContainSubstring("pkg/plan.Row.Name: removed"))
	})

	It("fails for each break of the API", func() {
		Expect(check("func First", "func first", "wide bool", "wide int", "hidden int", "hidden []int", `= "Ready"`, `= "Done"`,
			"Size uintptr", "Size int", "func (Base) Kind", "func (Base) kind", "Has(T) bool", "Has(T, T) bool", "func (State) seal() {}", "",
		)).To(SatisfyAll(
			ContainSubstring("pkg/cli.First: removed"),
			ContainSubstring("Describe: changed from func(bool) string to func(int) string"),
			ContainSubstring("pkg/plan.Row: old is comparable, new is not"),
			ContainSubstring("pkg/plan.Ready: value changed"),
			ContainSubstring("pkg/plan.secret.Size: changed from uintptr to int"),
			ContainSubstring("Kind, method set of pkg/plan.Row: removed"),
			ContainSubstring("Has: changed"),
			ContainSubstring("pkg/plan.State: no longer implements pkg/plan.Sealed"),
		))
	})

	It("fails for each break of an output or a metric", func() {
		Expect(check(`"name"`, `"title"`, `"id"`, `"id,string"`, `"next"`, `"next,omitempty"`, `, "verb"`, "")).To(SatisfyAll(
			ContainSubstring("status -o json, $.name: removed"),
			ContainSubstring(`$.id: changed from "integer" to "string"`),
			ContainSubstring(`$.next: changed from "Row" to "Row, if not empty"`),
			ContainSubstring("berth_writes_total: label verb removed"),
		))
	})

	It("fails if a command prints another type, or a metric is renamed", func() {
		Expect(check("encode(plan.Row{})", "encode(plan.Base{})", "berth_writes", "berth_changes")).To(SatisfyAll(
			ContainSubstring("no command prints pkg/plan.Row"), ContainSubstring("berth_writes_total: removed")))
	})
})

// breaksWith matches no break if want is empty, and otherwise exactly that one.
func breaksWith(want string) OmegaMatcher {
	if want == "" {
		return BeEmpty()
	}
	return ConsistOf(ContainSubstring(want))
}

var _ = DescribeTable("a change to the command line",
	func(change func(status *cobra.Command), want string) {
		root, status := &cobra.Command{Use: "berth"}, &cobra.Command{Use: "status"}
		status.Flags().IntP("workers", "w", 8, "")
		root.AddCommand(status)
		released := commandsOf(root)
		change(status)
		Expect(commandBreaks(released, commandsOf(root))).To(breaksWith(want))
	},
	Entry("a new flag", func(c *cobra.Command) { c.Flags().Bool("all", false, "") }, ""),
	Entry("a deprecated flag", func(c *cobra.Command) { _ = c.Flags().MarkDeprecated("workers", "use another") }, ""),
	Entry("a flag that moves to the parent", func(c *cobra.Command) { c.ResetFlags(); c.Parent().PersistentFlags().IntP("workers", "w", 8, "") }, ""),
	Entry("a new name, with an alias", func(c *cobra.Command) { c.Use, c.Aliases = "get", []string{"status"} }, ""),
	Entry("a new name", func(c *cobra.Command) { c.Use = "get" }, "berth status: removed"),
	Entry("a lost flag", (*cobra.Command).ResetFlags, "berth status --workers: removed"),
	Entry("a lost shorthand", func(c *cobra.Command) { c.ResetFlags(); c.Flags().Int("workers", 8, "") }, "shorthand changed"),
	Entry("another type", func(c *cobra.Command) { c.ResetFlags(); c.Flags().UintP("workers", "w", 8, "") }, "type changed"),
	Entry("another default", func(c *cobra.Command) { c.ResetFlags(); c.Flags().IntP("workers", "w", 4, "") }, `default changed from "8" to "4"`),
	Entry("a new required flag", func(c *cobra.Command) { c.Flags().String("to", "", ""); _ = c.MarkFlagRequired("to") }, "--to: now required"),
)

var _ = It("fails if an output format is lost", func() {
	Expect(option{Type: "format", Formats: []string{"json", "wide"}}.breaks(option{Type: "format", Formats: []string{"json", "name"}})).
		To(ConsistOf("no longer takes wide"))
})

func parsed(text string) (n node) {
	GinkgoHelper()
	Expect(yaml.Unmarshal([]byte(text), &n)).To(Succeed())
	return n
}

var _ = DescribeTable("a change to the chart's defaults",
	func(from, to, want string) {
		const released = `{replicas: 1, image: {tag: ""}, labels: {}}`
		Expect(defaultBreaks(parsed(released), parsed(edited(released, from, to)))).To(breaksWith(want))
	},
	Entry("a new value", `tag: ""`, `tag: "", digest: ""`, ""),
	Entry("a new name", "tag", "version", "image.tag: removed"),
	Entry("another default", "1", "2", "replicas: default changed from 1 to 2"),
	Entry("another type", "{}", "[]", "labels: default changed"),
)

var _ = DescribeTable("a change to the chart's schema",
	func(from, to, want string) {
		const released = `{additionalProperties: false, definitions: {name: {type: string}}, properties: {
			level: {enum: [debug, info]}, port: {type: integer, minimum: 1024}, free: {type: object}, readers: {items: {$ref: "#/definitions/name"}}}}`
		Expect(schemaBreaks(parsed(released), parsed(edited(released, from, to)))).To(breaksWith(want))
	},
	Entry("a new value", "level:", "extra: {type: string}, level:", ""),
	Entry("a new choice", "info", "info, error", ""),
	Entry("a wider type and range", "integer, minimum: 1024", "number, minimum: 1, description: Port", ""),
	Entry("a definition written in place", `{$ref: "#/definitions/name"}`, "{type: [string, object]}", ""),
	Entry("a new name", "level:", "logLevel:", "values.level: removed"),
	Entry("a lost choice", "debug, ", "", "values.level: enum changed"),
	Entry("a narrower range", "1024", "2048", "values.port: minimum changed"),
	Entry("a newly required value", "definitions: {", "required: [port], definitions: {", "values: required changed"),
	Entry("a closed mapping", "type: object", "type: object, additionalProperties: false", "values.free.*: no longer allowed"),
	Entry("a type for what was free", "type: object", "type: object, properties: {a: {type: string}}", "values.free.a: type changed"),
	Entry("a pattern behind a reference", "type: string", "type: string, pattern: ^a", "values.readers.*: pattern changed"),
)
