package contract_test

import (
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/berth-addon/berth/pkg/manifest"
	"github.com/berth-addon/berth/test/lab"
)

var asNobody = executedBy("berth.invalid", "nobody")

func executedBy(namespace, name string) option {
	return func(spec *workv1.ManifestWorkSpec) {
		spec.Executor = &workv1.ManifestWorkExecutor{Subject: workv1.ManifestWorkExecutorSubject{
			Type:           workv1.ExecutorSubjectTypeServiceAccount,
			ServiceAccount: &workv1.ManifestWorkSubjectServiceAccount{Namespace: namespace, Name: name},
		}}
	}
}

func misspelt(spec *workv1.ManifestWorkSpec) {
	spec.ManifestConfigs[0].ResourceIdentifier.Resource = "configmap"
}

// theirs creates a filled ConfigMap, and returns it with a stub of the same name.
func theirs() (filled, stub *corev1.ConfigMap) {
	GinkgoHelper()
	stub = configMap()
	filled = stub.DeepCopy()
	filled.Data = map[string]string{"key": "theirs"}
	return create(managed, filled), stub
}

// empowerEveryAccount makes all ServiceAccounts administrators until the spec ends.
func empowerEveryAccount() {
	GinkgoHelper()
	mayWrite := func() bool {
		return create(managed, &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
			Groups: []string{"system:serviceaccounts"}, ResourceAttributes: &authorizationv1.ResourceAttributes{Verb: "update", Resource: "configmaps"},
		}}).Status.Allowed
	}
	binding := create(managed, &rbacv1.ClusterRoleBinding{
		ObjectMeta: metav1.ObjectMeta{Name: unique("permissive")},
		RoleRef:    rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "ClusterRole", Name: "cluster-admin"},
		Subjects:   []rbacv1.Subject{{APIGroup: rbacv1.GroupName, Kind: rbacv1.GroupKind, Name: "system:serviceaccounts"}},
	})
	DeferCleanup(func() {
		Expect(managed.Client.Delete(ctx, binding)).To(Succeed())
		Eventually(mayWrite).Should(BeFalse())
	})
	Eventually(mayWrite).Should(BeTrue())
}

var _ = Describe("An executor that does not exist", func() {
	const yes, no, unknown = metav1.ConditionTrue, metav1.ConditionFalse, metav1.ConditionUnknown
	const entries = "Status.ResourceStatus.Manifests"

	It("writes nothing even with a wrong plural, and tells the right one, or that the kind is not served", func() {
		filled, stub := theirs()
		missing := configMap()
		unserved := parse(`{apiVersion: unknown.example.com/v1, kind: Absent, metadata: {name: a, namespace: default}}`)

		work := submit(holding(stub, missing, unserved), by(readOnly, stub), misspelt, asNobody)

		Eventually(stored(hub, work)).Should(And(failToApply("not allowed to apply"), HaveField(entries, HaveExactElements(
			answer("configmaps", no, yes), answer("configmaps", no, no), answer("", no, unknown)))))
		withdraw(work)
		Expect(stored(managed, stub)()).To(HaveField("ResourceVersion", filled.ResourceVersion))
		Expect(exists(managed, missing)()).To(BeFalse())
	})

	It("is denied a ReadOnly manifest too, whose feedback and condition rules still come back", func() {
		_, stub := theirs()

		work := submit(holding(stub), asNobody, configured(stub, workv1.ManifestConfigOption{
			UpdateStrategy: &workv1.UpdateStrategy{Type: readOnly},
			FeedbackRules:  []workv1.FeedbackRule{{Type: workv1.JSONPathsType, JsonPaths: []workv1.JsonPath{{Name: "key", Path: ".data.key"}}}},
			ConditionRules: []workv1.ConditionRule{{
				Condition: "Seen", Type: workv1.CelConditionExpressionsType, CelExpressions: []string{"true"}, MessageExpression: "object.data.key",
			}},
		}))

		Eventually(stored(hub, work)).Should(HaveField(entries, HaveExactElements(And(
			answer("configmaps", no, yes),
			HaveField("StatusFeedbacks.Values", HaveExactElements(HaveField("Value.String", HaveValue(Equal("theirs"))))),
			HaveField("Conditions", ContainElement(HaveField("Message", "theirs")))))))
	})

	Context("where every ServiceAccount is an administrator", func() {
		BeforeEach(empowerEveryAccount)

		It("wipes the object if the plural is wrong", func() {
			_, stub := theirs()

			work := deliver(holding(stub), by(readOnly, stub), misspelt, asNobody)

			Expect(stored(managed, stub)()).To(And(beOwnedBy(work), HaveField("Data", BeEmpty())))
		})

		It("creates nothing under a name that the kind forbids, and still tells the plural", func() {
			stub := configMap()
			stub.Name = "Not A Name"

			work := submit(holding(stub), by(readOnly, stub), misspelt, asNobody)

			Eventually(stored(hub, work)).Should(And(failToApply("metadata.name", "Invalid value"),
				HaveField(entries, HaveExactElements(answer("configmaps", no, no)))))
			Expect(exists(managed, stub)()).To(BeFalse())
		})
	})
})

var _ = Describe("A manifest's name", func() {
	It("is refused by the hub if it has a slash", func() {
		stub := configMap()
		stub.Name += "/x"
		work := &workv1.ManifestWork{ObjectMeta: metav1.ObjectMeta{Namespace: lab.ClusterName, Name: unique("work")}}
		holding(stub)(&work.Spec)

		Expect(hub.Client.Create(ctx, work)).To(MatchError(ContainSubstring("may not contain '/'")))
	})

	It("may have spaces, which a role accepts", func() {
		role := &rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{Name: "Not A Name"}}

		deliver(holding(role))

		Expect(exists(managed, role)()).To(BeTrue())
	})
})

var _ = Describe("The work agent's field manager", func() {
	DescribeTable("is work-agent under every strategy", func(strategy workv1.UpdateStrategyType) {
		object := configMap()
		object.Data = map[string]string{"key": "ours"}

		deliver(holding(object), by(strategy, object))

		Expect(stored(managed, object)()).To(HaveField("ManagedFields", ContainElement(And(
			HaveField("Manager", "work-agent"), HaveField("FieldsV1.Raw", ContainSubstring(`"f:key"`))))))
	}, Entry(nil, update), Entry(nil, createOnly), Entry(nil, serverSide))
})

var _ = Describe("The rights in the manager's chart", func() {
	It("allow the executor that does not exist, and no other", func() {
		text, err := hub.Helm(ctx, "template", "berth", "../../manifests/berth", "--namespace", lab.HubNamespace, "--show-only", "templates/rbac.yaml")
		Expect(err).NotTo(HaveOccurred())
		objects, err := manifest.Decode([]byte(text))
		Expect(err).NotTo(HaveOccurred())
		for _, object := range objects {
			DeferCleanup(func() error { return hub.Client.Delete(ctx, object) })
			create(hub, object)
		}
		config := rest.CopyConfig(hub.Config)
		config.Impersonate.UserName = "system:serviceaccount:" + lab.HubNamespace + ":berth"
		manager, err := client.New(config, client.Options{Scheme: hub.Client.Scheme()})
		Expect(err).NotTo(HaveOccurred())
		try := func(executor option) error {
			work := &workv1.ManifestWork{ObjectMeta: metav1.ObjectMeta{Namespace: lab.ClusterName, Name: "probe"}}
			holding(configMap())(&work.Spec)
			executor(&work.Spec)
			return manager.Create(ctx, work, client.DryRunAll)
		}
		refused := MatchError(ContainSubstring("may not execute-as"))

		Eventually(try, beforeReapply).WithArguments(asNobody).Should(Succeed())
		Expect(try(executedBy("berth.invalid", "somebody"))).To(refused)
		Expect(try(executedBy("kube-system", "nobody"))).To(refused)

		By("taking the rule away")
		edit(hub, &rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{Name: "berth-manager"}}, func(role *rbacv1.ClusterRole) {
			role.Rules = slices.DeleteFunc(role.Rules, func(rule rbacv1.PolicyRule) bool { return slices.Contains(rule.Verbs, "execute-as") })
		})
		Eventually(try, beforeReapply).WithArguments(asNobody).Should(refused)
	})
})
