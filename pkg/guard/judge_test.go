package guard_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/guard"
	"github.com/berth-addon/berth/pkg/manifest"
)

var noon = time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)

// trial is an order and a survey that allow the delete.
type trial struct {
	order guard.Order
	seen  guard.Survey
	now   time.Time
}

func newTrial() *trial {
	return &trial{
		order: guard.Order{
			Namespace: "team-blue", Claim: guard.Claim{Marker: "ours", UID: "first"}, Expires: noon.Add(time.Minute), Job: "berth-sweep-1",
			Leftovers: []addon.Leftover{{Group: "coordination.k8s.io", Kind: "Lease", Name: "*.agent.test"}},
		},
		seen: guard.Survey{Exists: true, UID: "first", Annotations: map[string]string{guard.MarkerAnnotation: "ours"}},
		now:  noon,
	}
}

func (t *trial) verdict() guard.Verdict {
	verdict, _ := guard.Judge(t.order, t.seen, t.now)
	return verdict
}

func (t *trial) add(objects ...guard.Resident) {
	t.seen.Objects = append(t.seen.Objects, objects...)
}

func resident(group, kind, name string) guard.Resident {
	return guard.Resident{ID: manifest.ID{Group: group, Kind: kind, Namespace: "team-blue", Name: name}}
}

func credential(name, account string) guard.Resident {
	secret := resident("", "Secret", name)
	secret.Annotations = map[string]string{"kubernetes.io/service-account.name": account}
	return secret
}

func labelled(obj guard.Resident, key string) guard.Resident {
	obj.Labels = map[string]string{key: "agent"}
	return obj
}

func with(obj guard.Resident, key, value string) guard.Resident {
	obj.Labels = map[string]string{key: value}
	return obj
}

func dependent(obj guard.Resident) guard.Resident {
	obj.Dependent = true
	return obj
}

type doubt struct {
	when        string
	change      func(*trial)
	reason      guard.Reason
	provisional bool
}

var doubts = []doubt{
	{"it does not exist", func(t *trial) { t.seen.Exists = false }, guard.Gone, false},
	{"it is being deleted", func(t *trial) { t.seen.Terminating = true }, guard.Gone, false},
	{"it is the platform's", func(t *trial) { t.order.Namespace = "kube-public" }, guard.SystemNamespace, false},
	{"it has no marker", func(t *trial) { t.seen.Annotations = nil }, guard.NotCreatedByAddon, false},
	{"it has another marker", func(t *trial) { t.order.Claim.Marker = "other" }, guard.NotCreatedByAddon, false},
	{"neither it nor the order has a marker", func(t *trial) { t.seen.Annotations, t.order.Claim.Marker = nil, "" }, guard.NotCreatedByAddon, false},
	{"a user recreated it from a copy", func(t *trial) { t.seen.UID = "second" }, guard.Replaced, false},
	{"neither it nor the order has a UID", func(t *trial) { t.seen.UID, t.order.Claim.UID = "", "" }, guard.Replaced, false},
	{"the order has just expired", func(t *trial) { t.now = t.order.Expires }, guard.Expired, false},
	{"something owns it", func(t *trial) { t.seen.Owners = []string{"Tenant blue"} }, guard.InUse, false},
	{"it holds a user's object", func(t *trial) { t.add(resident("", "Secret", "data")) }, guard.InUse, false},
	{"a Pod is still being collected", func(t *trial) { t.add(dependent(resident("", "Pod", "agent-1"))) }, guard.InUse, true},
	{"Endpoints are still being collected", func(t *trial) { t.add(resident("", "Endpoints", "agent")) }, guard.InUse, true},
	{"a type cannot be listed", func(t *trial) { t.seen.Unreadable = []string{"archives.backup.test"} }, guard.SurveyIncomplete, true},
}

var _ = Describe("Judge", func() {
	for _, d := range doubts {
		It("keeps the namespace when "+d.when, func() {
			t := newTrial()
			Expect(t.verdict()).To(Equal(guard.Verdict{Delete: true, Reason: guard.Empty}), "the baseline must be deletable")

			d.change(t)

			verdict, provisional := guard.Judge(t.order, t.seen, t.now)
			Expect(verdict).To(And(HaveField("Delete", false), HaveField("Reason", d.reason)))
			Expect(provisional).To(Equal(d.provisional))
			Expect(verdict.Describe("team-blue")).To(And(ContainSubstring("team-blue"), ContainSubstring(d.reason.Explain())))
		})
	}

	const rbac = "rbac.authorization.k8s.io"
	DescribeTable("tells what the platform and the addon leave behind from a user's objects",
		func(obj guard.Resident, onKubernetes, onOpenShift bool) {
			t := newTrial()
			t.add(obj)
			Expect(t.verdict().Delete).To(Equal(onKubernetes), "on Kubernetes")
			t.seen.Annotations["openshift.io/sa.scc.uid-range"] = "1000/10000"
			Expect(t.verdict().Delete).To(Equal(onOpenShift), "on OpenShift")
		},
		func(obj guard.Resident, _, _ bool) string { return fmt.Sprint(obj.ID.Group, " ", obj.ID, obj.Labels) },
		Entry(nil, resident("", "ServiceAccount", "default"), true, true),
		Entry(nil, resident("", "ServiceAccount", "builder"), false, true),
		Entry(nil, resident("", "ServiceAccount", "deployer"), false, true),
		Entry(nil, resident("", "ServiceAccount", "pipeline"), false, false),
		Entry(nil, resident("other.test", "ServiceAccount", "default"), false, false),
		Entry(nil, resident("", "ConfigMap", "kube-root-ca.crt"), true, true),
		Entry(nil, resident("", "ConfigMap", "openshift-service-ca.crt"), true, true),
		Entry(nil, resident("", "ConfigMap", "default"), false, false),
		Entry(nil, resident("", "Secret", guard.PullSecret), true, true),
		Entry(nil, credential("default-token-x7k2p", "default"), true, true),
		Entry(nil, credential("builder-dockercfg-x7k2p", "builder"), false, true),
		Entry(nil, credential("default-token-for-ci", "default"), false, false),
		Entry(nil, credential("pipeline-token-x7k2p", "pipeline"), false, false),
		Entry(nil, resident("", "Secret", "default-token-abcde"), false, false),
		Entry(nil, resident(rbac, "RoleBinding", "system:image-pullers"), false, true),
		Entry(nil, resident(rbac, "RoleBinding", "admin"), false, false),
		Entry(nil, resident(rbac, "RoleBinding", "admin-dedicated-admins"), false, true),
		Entry(nil, resident(rbac, "RoleBinding", "admin-system:serviceaccounts:dedicated-admin"), false, true),
		Entry(nil, resident(rbac, "RoleBinding", "alert-routing-edit-dedicated-admins"), false, true),
		Entry(nil, resident(rbac, "RoleBinding", "dedicated-admins-project-dedicated-admins"), false, true),
		Entry(nil, resident(rbac, "RoleBinding", "dedicated-admins-project-system:serviceaccounts:dedicated-admin"), false, true),
		Entry(nil, resident(rbac, "RoleBinding", "backup-dedicated-admins"), false, false),
		Entry(nil, resident(rbac, "RoleBinding", "openshift-pipelines-edit"), false, true),
		Entry(nil, resident(rbac, "RoleBinding", "pipelines-scc-rolebinding"), false, true),
		Entry(nil, with(resident("", "ConfigMap", "config-trusted-cabundle"), "app.kubernetes.io/part-of", "tekton-pipelines"), false, true),
		Entry(nil, with(resident("", "ConfigMap", "config-service-cabundle"), "app.kubernetes.io/part-of", "tekton-pipelines"), false, true),
		Entry(nil, resident("", "ConfigMap", "config-trusted-cabundle"), false, false),
		Entry(nil, with(resident("", "ConfigMap", "istio-ca-root-cert"), "istio.io/config", "true"), true, true),
		Entry(nil, with(resident("", "ConfigMap", "istio-ca-crl"), "istio.io/config", "true"), true, true),
		Entry(nil, with(resident("", "ConfigMap", "mesh-settings"), "istio.io/config", "true"), false, false),
		Entry(nil, with(resident("", "Secret", "istio-ca-root-cert"), "istio.io/config", "true"), false, false),
		Entry(nil, resident("", "ConfigMap", "istio-ca-root-cert"), false, false),
		Entry(nil, resident(rbac, "Role", "berth-sweep-1"), true, true),
		Entry(nil, resident(rbac, "Role", "berth-sweep-2"), false, false),
		Entry(nil, resident("", "Secret", "berth-sweep-1"), false, false),
		Entry(nil, labelled(resident("operators.coreos.com", "ClusterServiceVersion", "x.v1"), "olm.copiedFrom"), true, true),
		Entry(nil, resident("operators.coreos.com", "ClusterServiceVersion", "x.v1"), false, false),
		Entry(nil, resident("", "Event", "x"), true, true),
		Entry(nil, resident("calendar.test", "Event", "x"), false, false),
		Entry(nil, resident("metrics.k8s.io", "PodMetrics", "x"), true, true),
		Entry(nil, resident("coordination.k8s.io", "Lease", "leader.agent.test"), true, true),
		Entry(nil, resident("coordination.k8s.io", "Lease", "mine"), false, false),
		Entry(nil, resident("", "ConfigMap", "leader.agent.test"), false, false),
		Entry(nil, labelled(resident("", "PersistentVolumeClaim", "data"), "app.kubernetes.io/name"), false, false),
	)

	DescribeTable("takes the account named pipeline for the platform's only beside a binding of OpenShift Pipelines",
		func(obj guard.Resident, want bool) {
			t := newTrial()
			t.seen.Annotations["openshift.io/sa.scc.uid-range"] = "1000/10000"
			t.add(obj)
			Expect(t.verdict().Delete).To(BeFalse())
			t.add(resident(rbac, "RoleBinding", "openshift-pipelines-edit"))
			Expect(t.verdict().Delete).To(Equal(want))
		},
		Entry("the account", resident("", "ServiceAccount", "pipeline"), true),
		Entry("its pull secret", credential("pipeline-dockercfg-x7k2p", "pipeline"), true),
		Entry("its token", credential("pipeline-token-x7k2p", "pipeline"), true),
		Entry("not a Secret that a user made for it", credential("pipeline-git", "pipeline"), false),
	)

	DescribeTable("waits for a leftover that has a finalizer",
		func(obj guard.Resident, want guard.Verdict) {
			t := newTrial()
			t.order.Leftovers = []addon.Leftover{{Group: obj.ID.Group, Kind: obj.ID.Kind, Name: "task-*"}}
			t.add(obj)
			Expect(t.verdict().Delete).To(BeTrue(), "the baseline must be deletable")

			t.seen.Objects[0].Finalizers = []string{"agent.test/busy"}

			verdict, provisional := guard.Judge(t.order, t.seen, t.now)
			Expect(verdict).To(Equal(want))
			Expect(provisional).To(Equal(!want.Delete))
		},
		Entry("if it is a Pod", dependent(resident("", "Pod", "task-1")), guard.Verdict{Reason: guard.InUse, Detail: "unfinished Pod task-1"}),
		Entry("if it is a Job", resident("batch", "Job", "task-1"), guard.Verdict{Reason: guard.InUse, Detail: "unfinished Job task-1"}),
		Entry("not if it is of another kind, which may have one all its life", resident(rbac, "RoleBinding", "task-1"), guard.Verdict{Delete: true, Reason: guard.Empty}),
	)

	It("bounds the list of objects, and leaves passing ones out of it once there is a lasting one", func() {
		t := newTrial()
		for i := range 100 {
			t.add(dependent(resident("", "Pod", fmt.Sprint(i, strings.Repeat("x", 250)))))
		}
		verdict, _ := guard.Judge(t.order, t.seen, t.now)
		Expect(verdict.Detail).To(And(HavePrefix("Pod 0"), HaveSuffix("and 95 more")))
		Expect(len(verdict.Detail)).To(BeNumerically("<", 700))

		t.add(resident("", "Secret", "data"))

		verdict, provisional := guard.Judge(t.order, t.seen, t.now)
		Expect(provisional).To(BeFalse())
		Expect(verdict.Detail).To(Equal("Secret data"))
	})
})

var _ = DescribeTable("Reserved", func(namespace string, want bool) { Expect(guard.Reserved(namespace)).To(Equal(want)) },
	EntryDescription("%s: %t"),
	Entry(nil, "default", true), Entry(nil, "kube-system", true), Entry(nil, "openshift", true), Entry(nil, "openshift-operators", true),
	Entry(nil, guard.JobNamespace, true), Entry(nil, "defaults", false), Entry(nil, "kubevirt", false), Entry(nil, "my-openshift", false),
)

func TestNoDoubtCancelsAnother(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		trial := newTrial()
		for _, i := range rapid.SliceOfN(rapid.IntRange(0, len(doubts)-1), 1, 5).Draw(t, "doubts") {
			doubts[i].change(trial)
		}
		NewWithT(t).Expect(trial.verdict().Delete).To(BeFalse())
	})
}
