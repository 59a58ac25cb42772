package plan_test

import (
	"errors"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/plan"
)

var _ = Describe("Registration", func() {
	credentials := []addonv1.RegistrationConfig{{Type: addonv1.KubeClient, KubeClient: &addonv1.KubeClientConfig{}}}
	registering := func() *scene {
		s := newScene()
		s.Addon.Registration, s.Registration = &addon.Registration{KubeClient: &addon.KubeClient{}}, &plan.Registration{Credentials: credentials}
		return s
	}
	image := func(name string) *addon.Content {
		return manifests(strings.Replace(deployment, "agent:1", name, 1), crd)
	}

	It("asks for the credentials before the agent is healthy, and where it runs", func() {
		s := registering().with(image("broken:1")).run()
		Expect(s.MCA.Status).To(And(HaveField("Registrations", credentials), HaveField("Namespace", home)))
		Expect(s.configured("team").run().MCA.Status.Namespace).To(Equal("team"))
	})

	It("asks before the cluster has answered anything", func() {
		s := registering()
		s.offline = true
		Expect(s.run().MCA.Status).To(And(HaveField("Registrations", credentials), HaveField("Namespace", home)))
	})

	It("has the status written at once only when the agent's credentials wait for it", func() {
		s := registering().run()
		s.MCA.Status.Namespace = "earlier"
		Expect(s.next().StatusAwaited).To(BeTrue())
		s.MCA.Status.Namespace, s.MCA.Status.SupportedConfigs = home, nil
		Expect(s.next()).To(And(HaveField("Status", Not(BeNil())), HaveField("StatusAwaited", false)))
	})

	It("changes nothing while it fails", func() {
		s := registering().run()
		s.Registration = &plan.Registration{Err: errors.New("no such role")}
		s.with(image("agent:2")).run().after(time.Minute).run()
		Expect(s.body("Deployment")).To(ContainSubstring("agent:1"))
		Expect(s.MCA.Status.Registrations).To(Equal(credentials))
		Expect(s.next().Report).To(And(HaveField("State", plan.Degraded), HaveField("Reason", plan.RegistrationFailed)))
		Expect(s.next().RecheckAt).NotTo(BeZero())
	})

	It("keeps the credentials until a release without them is healthy", func() {
		s := registering().run()
		s.Addon.Registration, s.Registration = nil, &plan.Registration{}
		s.with(image("broken:1")).run()
		Expect(s.MCA.Status.Registrations).To(Equal(credentials))
		Expect(s.next().Steady).To(BeFalse())
		s.with(image("agent:2")).run()
		Expect(s.MCA.Status.Registrations).To(BeEmpty())
		Expect(s.next().Steady).To(BeTrue())
	})

	It("leaves the credentials of an addon that is handed back where they are", func() {
		s := registering().run()
		s.MCA.Annotations[plan.HandBackAnnotation] = "true"
		Expect(s.run().at()).To(BeEmpty())
		Expect(s.MCA.Status).To(And(HaveField("Registrations", credentials), HaveField("Namespace", home)))
	})

	It("leaves those that another manager asked for", func() {
		s := newScene()
		s.Registration, s.MCA.Status.Registrations = &plan.Registration{}, credentials
		Expect(s.run().MCA.Status.Registrations).To(Equal(credentials))
	})

	It("ends a change only once OCM has seen the Lease, and leaves Available to OCM", func() {
		s := registering()
		s.Addon.Health = addon.FromLease
		Expect(s.run().next().Steady).To(BeFalse())
		Expect(s.MCA.Status.HealthCheck.Mode).To(Equal(addonv1.HealthCheckModeLease))
		Expect(meta.FindStatusCondition(s.MCA.Status.Conditions, "Available")).To(BeNil())
		meta.SetStatusCondition(&s.MCA.Status.Conditions, metav1.Condition{Type: "Available", Status: metav1.ConditionTrue, Reason: addonv1.AddonAvailableReasonLeaseLeaseUpdated})
		Expect(s.run().next().Steady).To(BeTrue())
		Expect(meta.IsStatusConditionTrue(s.MCA.Status.Conditions, "Running")).To(BeTrue())
	})
})
