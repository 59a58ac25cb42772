package manager

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/berth-addon/berth/pkg/addon"
)

var _ = It("adds the hub's leftovers to an addon's own, also when its source is loaded later", func(ctx context.Context) {
	lease, policy := addon.Leftover{Kind: "Lease", Name: "leader"}, addon.Leftover{Group: "networking.k8s.io", Kind: "NetworkPolicy", Name: "default-*"}
	own := &addon.Addon{Definition: addon.Definition{Cleanup: addon.Cleanup{Leftovers: []addon.Leftover{lease}}}}

	served := Addon{local: own, load: func(context.Context) (*addon.Addon, error) { return own, nil }}.served([]addon.Leftover{policy})

	Expect(served.Addon.Cleanup.Leftovers).To(ConsistOf(lease, policy))
	Expect(served.Load(ctx)).To(HaveField("Cleanup.Leftovers", ConsistOf(lease, policy)))
	Expect(own.Cleanup.Leftovers).To(ConsistOf(lease))
})
