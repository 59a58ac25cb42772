package revision_test

import (
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/berth-addon/berth/internal/revision"
	"github.com/berth-addon/berth/pkg/apis/v1alpha1"
	"github.com/berth-addon/berth/test/seeded"
)

func TestMain(m *testing.M) { seeded.Main(m) }

func TestRevisions(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Revisions")
}

func id(hash string) revision.ID { return revision.ID{Definition: "tide", Hash: hash} }

// config returns nil for "".
func config(hash string) *addonv1.ConfigSpecHash {
	if hash == "" {
		return nil
	}
	return &addonv1.ConfigSpecHash{ConfigReferent: addonv1.ConfigReferent{Name: "tide"}, SpecHash: hash}
}

// cluster is an MCA that OCM has assigned one revision, and last seen run another.
func cluster(desired, applied string) *addonv1.ManagedClusterAddOn {
	mca := &addonv1.ManagedClusterAddOn{}
	if desired != "" {
		mca.Status.ConfigReferences = []addonv1.ConfigReference{
			{ConfigGroupResource: v1alpha1.ConfigType, DesiredConfig: config(desired), LastAppliedConfig: config(applied)},
		}
	}
	return mca
}

var fleet = addonv1.PlacementRef{Namespace: "hub", Name: "fleet"}

// rollout is a CMA whose placement is on its way from one revision to another.
func rollout(good, desired string) *addonv1.ClusterManagementAddOn {
	cma := &addonv1.ClusterManagementAddOn{}
	placement := addonv1.PlacementStrategy{PlacementRef: fleet, Configs: []addonv1.AddOnConfig{v1alpha1.Config("tide")}}
	placement.RolloutStrategy.Type = "Progressive"
	cma.Spec.InstallStrategy.Placements = []addonv1.PlacementStrategy{placement}
	cma.Status.InstallProgressions = []addonv1.InstallProgression{{PlacementRef: fleet, ConfigReferences: []addonv1.InstallConfigReference{
		{ConfigGroupResource: v1alpha1.ConfigType, DesiredConfig: config(desired), LastKnownGoodConfig: config(good)},
	}}}
	return cma
}
