package controllers

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/berth-addon/berth/internal/revision"
	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/apis/v1alpha1"
	"github.com/berth-addon/berth/pkg/hub"
	"github.com/berth-addon/berth/pkg/plan"
)

var _ = Describe("A cluster that is assigned no definition", func() {
	installed := func(configs ...addonv1.AddOnConfig) plan.Snapshot {
		return plan.Snapshot{MCA: &addonv1.ManagedClusterAddOn{Spec: addonv1.ManagedClusterAddOnSpec{Configs: configs}}}
	}
	file := &addon.Addon{Definition: addon.Definition{Name: "tide"}}

	It("is left alone unless it asks for one, and is then never rendered", func(ctx context.Context) {
		_, err := furnish(ctx, installed(), "tide", Served{}, &library{})
		Expect(err).To(MatchError(errNotServed))
		Expect(furnish(ctx, installed(v1alpha1.Config("tide")), "tide", Served{}, &library{})).To(HaveField("SourceErr", errNoContent))
	})

	It("gets the manager's own addon, for whose source only an uninstall does not wait", func(ctx context.Context) {
		Expect(furnish(ctx, installed(), "tide", Served{Addon: file}, &library{})).To(HaveField("Addon", BeIdenticalTo(file)))
		_, err := furnish(ctx, installed(), "tide", Served{Addon: file, Pending: true}, nil)
		Expect(err).To(MatchError(errLoading))
		Expect(furnish(ctx, plan.Snapshot{}, "tide", Served{Addon: file, Pending: true}, nil)).To(HaveField("SourceErr", errNoContent))
	})
})

var _ = DescribeTable("An addon that has a definition is claimed only if that is to serve it",
	func(f hub.Family, leaving []*addonv1.ManagedClusterAddOn, want ...string) {
		r, l := &reconciler{addons: catalogue{"file": nil}}, &library{}
		Expect(r.wanted()).To(ConsistOf("file"))
		r.library.Store(l)
		l.claimFor("tide", hub.Family{MCAs: asking}, nil)

		f.Revisions = make([]revision.Revision, 1)
		claim := l.claimFor("tide", f, func(string) []*addonv1.ManagedClusterAddOn { return leaving })
		Expect(r.wanted()).To(Equal(append([]string{unnamed, "file"}, want...)))
		Expect(claim).To(Equal(append(want, unnamed)[0]))
	},
	Entry("not while nothing names it", hub.Family{MCAs: others}, nil),
	Entry("when a cluster does", hub.Family{MCAs: asking}, nil, "tide"),
	Entry("when the CMA does", hub.Family{CMA: &addonv1.ClusterManagementAddOn{Spec: addonv1.ClusterManagementAddOnSpec{DefaultConfigs: asking[0].Spec.Configs}}}, nil, "tide"),
	Entry("until the last cluster that did is left", hub.Family{MCAs: others}, asking, "tide"),
	Entry("for an uninstall from before a restart", hub.Family{}, []*addonv1.ManagedClusterAddOn{nil}, "tide"),
	Entry("not for one that may be another manager's", hub.Family{MCAs: others}, []*addonv1.ManagedClusterAddOn{nil}),
	Entry("nor for one that is", hub.Family{}, others),
)

var (
	others = []*addonv1.ManagedClusterAddOn{{}}
	asking = []*addonv1.ManagedClusterAddOn{{Spec: addonv1.ManagedClusterAddOnSpec{Configs: []addonv1.AddOnConfig{v1alpha1.Config("tide")}}}}
)
