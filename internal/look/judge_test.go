package look_test

import (
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/berth-addon/berth/internal/look"
)

type (
	claim = look.Claim
	owner = look.Owner
)

var (
	plain   = claim{Addon: "agent", Release: "agent", Namespace: "blue"}
	keeping = claim{Addon: "agent", Release: "agent", Namespace: "blue", Kept: true}
	consent = claim{Addon: "agent", Release: "agent", Namespace: "blue", Adopt: true}
	orphan  = owner{Managers: []string{"work-agent"}}
)

func ownedBy(work string) []string { return []string{"AppliedManifestWork/0a1b-" + work} }

var _ = DescribeTable("Judge", func(c claim, o owner, content look.Content, want look.Verdict) {
	verdict, _ := look.Judge(c, o, content)
	Expect(verdict).To(Equal(want))
},
	Entry("stops at a user's object, even an equal one", keeping, owner{Managers: []string{"kubectl"}}, look.Content{Equal: true}, look.Stop),
	Entry("knows the mark", plain, owner{Mark: "true"}, look.Content{}, look.Write),
	Entry("knows a work of an earlier hub", plain, owner{References: ownedBy("berth.agent.agent.0")}, look.Content{}, look.Write),
	Entry("knows the previous manager's work", plain, owner{References: ownedBy("addon-agent-deploy-1")}, look.Content{}, look.Write),
	Entry("knows the addon's field manager", plain, owner{Managers: []string{"work-agent-berth-agent.whole"}}, look.Content{}, look.Write),
	Entry("stops at that of an addon with a longer name", plain, owner{Managers: []string{"work-agent-berth-agent-two"}}, look.Content{}, look.Stop),
	Entry("stops at the work of such an addon", plain, owner{References: ownedBy("addon-agent-two-deploy-0")}, look.Content{}, look.Stop),
	Entry("stops at an old mark on what another work owns", plain, owner{Mark: "true", References: ownedBy("theirs")}, look.Content{}, look.Stop),
	Entry("stops at what was handed back", plain, owner{Mark: "false", Managers: []string{"work-agent-berth-agent"}}, look.Content{}, look.Stop),
	Entry("knows an unmarked object that a work kept, if it is equal", keeping, orphan, look.Content{Equal: true}, look.Write),
	Entry("stops at one that differs", keeping, orphan, look.Content{}, look.Stop),
	Entry("stops at one that an uninstall would delete", plain, orphan, look.Content{Equal: true}, look.Stop),
	Entry("adopts with consent", consent, owner{Release: "agent", Namespace: "blue"}, look.Content{}, look.Adopt),
	Entry("adopts no other release", consent, owner{Release: "other", Namespace: "blue"}, look.Content{}, look.Stop),
	Entry("adopts none in another namespace", consent, owner{Release: "agent", Namespace: "red"}, look.Content{}, look.Stop),
	Entry("adopts nothing that would be refused", consent, owner{}, look.Content{Fixed: "spec.selector"}, look.Stop),
	Entry("adopts nothing that another addon's lost work owns", consent, owner{Other: "addon.berth.dev/peer", References: ownedBy("berth.peer.agent.0")}, look.Content{}, look.Stop),
	Entry("adopts nothing that is being deleted", consent, owner{Deleted: "today"}, look.Content{}, look.Stop),
	Entry("adopts the hook of an adopted release", claim{Addon: "agent", HelmHook: true}, owner{Hook: "pre-upgrade"}, look.Content{}, look.Adopt),
	Entry("adopts nothing else for that", claim{Addon: "agent", HelmHook: true}, owner{}, look.Content{}, look.Stop),
)

var _ = DescribeTable("JudgeCRD", func(c claim, o owner, schema look.Schema, want look.Verdict) {
	verdict, _ := look.JudgeCRD(c, o, schema)
	Expect(verdict).To(Equal(want))
},
	Entry("updates its own", plain, owner{Mark: "true"}, look.Schema{}, look.Write),
	Entry("updates one that an earlier release or manager kept", plain, orphan, look.Schema{Serves: true}, look.Write),
	Entry("uses its own as it is if that is newer", plain, owner{Mark: "true"}, look.Schema{Serves: true, Newer: true}, look.Use),
	Entry("uses someone else's as it is", plain, owner{}, look.Schema{Serves: true}, look.Use),
	Entry("stops at one that lacks a version", plain, owner{}, look.Schema{}, look.Stop),
	Entry("adopts with consent", consent, owner{}, look.Schema{}, look.Adopt),
	Entry("adopts none that is newer", consent, owner{}, look.Schema{Serves: true, Newer: true}, look.Use),
	Entry("adopts no other addon's", consent, owner{Other: "addon.berth.dev/other"}, look.Schema{Serves: true}, look.Use),
)

func TestNothingWithoutATraceOfAWorkIsWrittenWithoutConsent(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g := NewWithT(t)
		o := rapid.Make[owner]().Draw(t, "owner")
		c := claim{Addon: "agent", Release: o.Release, Namespace: o.Namespace, Kept: rapid.Bool().Draw(t, "kept")}
		schema := rapid.Make[look.Schema]().Draw(t, "schema")

		object, _ := look.Judge(c, o, rapid.Make[look.Content]().Draw(t, "content"))
		crd, _ := look.JudgeCRD(c, o, schema)
		g.Expect(object.Writes() || crd.Writes()).To(BeFalse())

		c.Adopt, o.Mark, o.Deleted, schema.Newer = true, "true", "", true
		crd, _ = look.JudgeCRD(c, o, schema)
		g.Expect(crd.Writes()).To(BeFalse(), "nothing lets a newer CRD be replaced")
	})
}
