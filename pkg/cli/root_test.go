package cli

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/spf13/cobra"

	"github.com/berth-addon/berth/pkg/fleet"
	"github.com/berth-addon/berth/pkg/plan"
)

func kubeconfigFor(server string) string {
	return saved("kubeconfig", fmt.Sprintf("{current-context: lab, contexts: [{name: lab, context: {cluster: c}}], clusters: [{name: c, cluster: {server: %q}}]}", server))
}

func commands(cmd *cobra.Command) []*cobra.Command {
	all := []*cobra.Command{cmd}
	for _, sub := range cmd.Commands() {
		all = append(all, commands(sub)...)
	}
	return all
}

var _ = DescribeTable("A mistake gets one line", func(line string, status int, want string) {
	Expect(berth("", strings.Fields(line)...)).To(failWith(status, want))
},
	Entry(nil, "stauts", 2, "Did you mean this? status"),
	Entry(nil, "status --bogus", 2, "see 'berth status --help'"),
	Entry(nil, "status -o xml", 2, "json, yaml, wide"),
	Entry(nil, "status -l a===b", 2, "--selector"),
	Entry(nil, "plan --uninstall --cluster=", 2, "--cluster"),
	Entry(nil, "plan --fail-on move,", 2, "move, uninstall, restart, conflict"),
	Entry(nil, "add Keda", 2, "not the name of an addon"),
	Entry(nil, "add volsync", 2, "built in"),
	Entry(nil, "add a --version=", 2, "--version is empty"),
	Entry(nil, "add a --max-concurrency 0", 2, "above 0"),
	Entry(nil, "add a --placement a/b/c", 2, "NAMESPACE/NAME"),
	Entry(nil, "add a --fact region=label", 2, "PATH=label:KEY"),
	Entry(nil, "add a -o yaml --chart a", 2, "needs --placement"),
	Entry(nil, "add a -o yaml --placement a/b", 2, "needs --chart"),
	Entry(nil, "add a -o yaml --placement a/b --chart ./chart", 1, "is a path"),
	Entry(nil, "add a -o yaml --placement a/b -f -", 1, "holds no values"),
	Entry(nil, "rollback a 0", 2, "not a revision"),
	Entry(nil, "retry --addon a --rollback --selector=", 2, "--cluster, --selector or --all"),
	Entry(nil, "plan extra", 2, "extra"),
	Entry(nil, "render --namespace Blue", 2, "not a valid name"),
	Entry(nil, "render --addon a --addon b", 2, "once"),
	Entry(nil, "render -f - -f -", 2, "once"),
	Entry(nil, "relocate --from a", 2, `"to"`),
	Entry(nil, "controller --cleanup-leftover ConfigMap/ca", 2, "GROUP/KIND/NAME"),
	Entry(nil, "controller --cleanup-leftover /Secret/*", 2, "more than wildcards"),
	Entry(nil, "controller --cleanup-leftover /PersistentVolumeClaim/cache", 2, "its data would be deleted"),
	Entry(nil, "controller --cleanup-leftover /configmap/ca", 2, "its kind"),
	Entry(nil, "check", 2, "1 arg"),
	Entry(nil, "completion csh", 2, "csh"),
	Entry(nil, "render --addon nothing", 1, `unknown addon "nothing"`),
	Entry(nil, "render -f missing.yaml", 1, "missing.yaml"),
	Entry(nil, "status", 1, "no cluster is configured"),
	Entry(nil, "explain --cluster c1", 1, "no cluster is configured"),
	Entry(nil, "plan --context nowhere", 1, "nowhere"),
)

var _ = It("Each problem of a definition gets a line", func() {
	r := berth("", "check", saved("addon.yaml", "sorce: {}\nnam: a\n"))

	Expect(r.Status).To(Equal(1))
	Expect(r.Stderr).To(MatchRegexp(`^berth: .*addon.yaml: line 1: sorce .* source\nberth: line 2: nam .*\n$`))
})

var _ = Describe("A hub that cannot be used", func() {
	It("is named when nothing listens", func() {
		server := httptest.NewServer(nil)
		server.Close()

		Expect(berth("", "status", "--kubeconfig", kubeconfigFor(server.URL))).To(failWith(1, "cannot use the hub at "+server.URL))
	})

	It("is given up on when it never answers", func() {
		server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
		DeferCleanup(server.Close)

		Expect(berth("", "plan", "--kubeconfig", kubeconfigFor(server.URL))).To(failWith(1, "does not answer"))
	})
})

var _ = Describe("Text from elsewhere", func() {
	const hostile = "a\x1b[2J\u009b\u202e\x7f\r\a\tb"
	harmless := Not(MatchRegexp("[\x00-\x09\x0b-\x1f\x7f-\u009f]"))

	It("is escaped in errors and warnings", func() {
		Expect(berth("", "render", "-f", hostile).Stderr).To(And(harmless, ContainSubstring(`a\x1b[2J\u009b\u202e`)))
		Expect(explain(config("a", `"\e[2J": 1`)).Stderr).To(And(harmless, ContainSubstring("unknown field")))
	})

	It("is escaped in manifests, and reads back the same", func() {
		r := berth(fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {a: %+q}}", hostile), "relocate", "--from", "a", "--to", "b")

		Expect(r.Stdout).To(And(harmless, ContainSubstring("[2J")))
		Expect(berth(r.Stdout, "relocate", "--from", "a", "--to", "b")).To(Equal(r))
	})

	DescribeTable("is escaped in a status", func(f format) {
		var out bytes.Buffer
		view := &statusView{flags: &statusFlags{output: outputFlag{format: f}}, table: table{screen: newScreen(&out)}}

		Expect(view.print(statusReport{Items: []fleet.Row{{Cluster: "c", Namespace: hostile, Problem: hostile + "\nc"}}})).To(Succeed())

		Expect(out.String()).To(And(harmless, ContainSubstring("[2J")))
	}, Entry("as a table", format("")), Entry("as JSON", jsonFormat), Entry("as YAML", yamlFormat))
})

var _ = Describe("kubectl's habits", func() {
	It("has an example for every command", func() {
		for _, cmd := range commands(newRoot(nil, io.Discard, io.Discard)) {
			Expect(cmd.Example).To(ContainSubstring("berth "), cmd.CommandPath())
		}
	})

	It("goes by the plugin's name", func() {
		Expect(runAs("/bin/kubectl-berth", "", "plan", "--help").Stdout).To(And(ContainSubstring("kubectl berth plan [flags]"), Not(ContainSubstring("  berth "))))
		Expect(runAs("kubectl-berth", "", "plan", "x").Stderr).To(MatchRegexp(`^kubectl berth: .*'kubectl berth plan --help'`))
		Expect(runAs("kubectl_complete-berth", "", "sta").Stdout).To(HavePrefix("status"))
	})

	It("completes the values of flags", func() {
		Expect(berth("", "__complete", "status", "-o", "").Stdout).To(HavePrefix("json\nyaml\nwide\n"))
		Expect(berth("", "__complete", "plan", "--addon", "v").Stdout).To(HavePrefix("volsync\n"))
		Expect(berth("", "__complete", "plan", "--kubeconfig", kubeconfigFor("unused"), "--context", "").Stdout).To(HavePrefix("lab\n"))
	})

	It("aligns a table, whether or not it has colours", func() {
		report := reportOf([]fleet.Row{
			{Cluster: "a", Addon: "volsync", State: plan.Available, Namespace: "blue", ChosenBy: "default", Version: "1.2.0"},
			{Cluster: "b", Addon: "volsync", State: plan.Degraded, Problem: "Broken."},
		})
		shown := func(colours bool) string {
			var out bytes.Buffer
			Expect((&statusView{flags: &statusFlags{}, table: table{screen: &screen{out: &out, colours: colours}}}).print(report)).To(Succeed())
			return out.String()
		}

		Expect(shown(false)).To(Equal(`volsync on 2 clusters: 1 Available, 1 Degraded

CLUSTER  STATE      NAMESPACE  CHOSEN BY  VERSION  UNDER WAY  PROBLEM
a        Available  blue       default    1.2.0    -          -
b        Degraded   -          -          -        -          Broken.
`))
		Expect(shown(true)).To(ContainSubstring("b        \x1b[31mDegraded\x1b[0m   -"))
	})
})

var _ = It("A status's headline names the addons that have a row", func() {
	rows := []fleet.Row{{Cluster: "a", Addon: "tide", State: plan.Available}, {Cluster: "b", Addon: "greeter", State: plan.Removing}}

	Expect(reportOf(rows).headline()).To(Equal("greeter, tide on 2 clusters: 1 Available, 1 Removing"))
})

var _ = DescribeTable("--watch prints", func(before, after plan.State, problems bool, want ...plan.State) {
	rows := func(state plan.State) []fleet.Row {
		if state == "" {
			return nil
		}
		return []fleet.Row{{Cluster: "a", State: state}}
	}
	var printed []plan.State
	for _, row := range (&statusView{flags: &statusFlags{problems: problems}}).changed(rows(before), rows(after)) {
		printed = append(printed, row.State)
	}

	Expect(printed).To(HaveExactElements(want))
},
	Entry("nothing for no change", plan.Degraded, plan.Degraded, false),
	Entry("a new row", plan.State(""), plan.Available, false, plan.Available),
	Entry("no healthy row among problems", plan.State(""), plan.Available, true),
	Entry("the end of a problem", plan.Degraded, plan.Available, true, plan.Available),
	Entry("a row that has gone", plan.Removing, plan.State(""), true, gone),
)
