package controllers

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/apis/v1alpha1"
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
