package plan_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/plan"
	"github.com/berth-addon/berth/pkg/work"
)

const (
	thing    = `{"apiVersion":"agent.test/v1","kind":"Thing","metadata":{"name":"main","namespace":"agent-system"}}`
	key      = `{"apiVersion":"v1","kind":"Secret","metadata":{"name":"key","namespace":"agent-system"}}`
	database = `{"apiVersion":"apps/v1","kind":"StatefulSet","metadata":{"name":"db","namespace":"agent-system"},
		"spec":{"persistentVolumeClaimRetentionPolicy":{"whenDeleted":"Delete"},"volumeClaimTemplates":[{"metadata":{"name":"data"}}],
		"template":{"spec":{"containers":[{"name":"db","image":"example.test/db:1"}]}}}}`
)

var _ = Describe("Data", func() {
	having := func(object string) *scene {
		s := newScene().with(manifests(deployment, crd, object))
		s.fields["Filled"] = "True"
		return s.run()
	}
	// unsafely lists what a work has dropped without first letting go of it.
	unsafely := func(s *scene, kind string) (dropped []string) {
		for {
			before := s.snapshot().Works
			if !s.step() {
				return dropped
			}
			for _, seen := range before {
				for _, entry := range seen.Entries {
					held := false
					if holder := s.work(seen.Name); holder != nil {
						_, held = work.Observe(holder).Entry(entry.ID)
					}
					if entry.ID.Kind == kind && !entry.Orphaned && !held {
						dropped = append(dropped, entry.ID.String())
					}
				}
			}
		}
	}

	DescribeTable("holds a move, unless it is disposable", func(object, kind, name string) {
		s := having(object).configured("team-blue").run()
		Expect(s.at()).To(ConsistOf(home))
		Expect(console(s)).To(And(HavePrefix("Available: "), ContainSubstring("held"), ContainSubstring(kind+" agent-system/"+name)))

		s.Addon = &addon.Addon{Definition: s.Addon.Definition, Content: s.Addon.Content}
		s.Addon.Objects = []addon.Rule{{Kind: kind, Disposable: true}}
		Expect(s.run().at()).To(ConsistOf("team-blue"))
	}, Entry(nil, thing, "Thing", "main"), Entry(nil, key, "Secret", "key"), Entry(nil, database, "StatefulSet", "db"))

	It("is not in a Secret that is still empty", func() {
		Expect(newScene().with(manifests(deployment, key)).run().configured("team-blue").run().at()).To(ConsistOf("team-blue"))
	})

	DescribeTable("stays behind when a move is allowed", func(object, kind string) {
		s := having(object).configured("team-blue")
		s.MCA.Annotations[plan.AllowMoveAnnotation] = "true"
		Expect(unsafely(s, kind)).To(BeEmpty())
		Expect(s.at()).To(ConsistOf("team-blue"))
		Expect(s.body(kind)).NotTo(ContainSubstring(home))
		Expect(console(s)).To(ContainSubstring("was left on the cluster"))
	}, Entry(nil, thing, "Thing"), Entry(nil, key, "Secret"))

	DescribeTable("stays behind when an upgrade drops it", func(object, kind string) {
		s := having(object).with(manifests(deployment, crd))
		Expect(unsafely(s, kind)).To(BeEmpty())
		Expect(s.body(kind)).To(BeEmpty())
		Expect(console(s)).To(ContainSubstring("was left on the cluster"))
	}, Entry(nil, thing, "Thing"), Entry(nil, key, "Secret"))

	It("is never a StatefulSet's to delete", func() {
		s := having(database)
		Expect(s.body("StatefulSet")).To(ContainSubstring(`"whenDeleted":"Retain"`))
		Expect(console(s)).To(ContainSubstring("whenDeleted: Delete of StatefulSet agent-system/db is not applied"))
	})

	It("keeps a StatefulSet that another manager left as its owner, until that has let go", func() {
		s := newScene().inheriting(database)
		s.fields["StatefulSet"] = "db"
		Expect(s.run().body("StatefulSet")).NotTo(BeEmpty())
		Expect(s.uninstalled().run().body("StatefulSet")).NotTo(BeEmpty())
		clear(s.fields)
		Expect(s.run().body("StatefulSet")).To(BeEmpty())
	})

	It("is not left for claims of other names, unless that is allowed", func() {
		s := having(database).with(manifests(deployment, crd, strings.Replace(database, `"data"`, `"files"`, 1))).run()
		Expect(s.body("StatefulSet")).NotTo(ContainSubstring("files"))
		s.MCA.Annotations[plan.AllowNewClaimsAnnotation] = "true"
		Expect(s.run().body("StatefulSet")).To(ContainSubstring("files"))
	})
})

var _ = Describe("A cluster's own config that names no namespace", func() {
	It("does not undo the fleet's choice", func() {
		s := newScene().configured("team-blue").byDefault("hash-team-blue").run()
		s.configuredBy("own", "").run()
		Expect(s.at()).To(ConsistOf("team-blue"))
		Expect(console(s)).To(ContainSubstring("names no namespace"))
	})
})
