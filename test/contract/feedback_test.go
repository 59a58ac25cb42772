package contract_test

import (
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/berth-addon/berth/test/lab"
)

var owners = workv1.FeedbackRule{Type: workv1.JSONPathsType, JsonPaths: []workv1.JsonPath{
	{Name: "owner", Path: `.metadata.ownerReferences[?(@.kind=="AppliedManifestWork")].name`},
}}

// paths takes names and JSONPaths in turn.
func paths(pairs ...string) workv1.FeedbackRule {
	rule := workv1.FeedbackRule{Type: workv1.JSONPathsType}
	for pair := range slices.Chunk(pairs, 2) {
		rule.JsonPaths = append(rule.JsonPaths, workv1.JsonPath{Name: pair[0], Path: pair[1]})
	}
	return rule
}

func reporting(object client.Object, rule workv1.FeedbackRule) option {
	return configured(object, workv1.ManifestConfigOption{FeedbackRules: []workv1.FeedbackRule{rule}})
}

// feedbackOf returns a function that reads the values fed back for a work's first manifest.
func feedbackOf(work *workv1.ManifestWork) func() (map[string]workv1.FieldValue, error) {
	return func() (map[string]workv1.FieldValue, error) {
		live, err := stored(hub, work)()
		if err != nil {
			return nil, err
		}
		values := map[string]workv1.FieldValue{}
		for _, value := range live.Status.ResourceStatus.Manifests[0].StatusFeedbacks.Values {
			values[value.Name] = value.Value
		}
		return values, nil
	}
}

func text(value string) workv1.FieldValue {
	return workv1.FieldValue{Type: workv1.String, String: &value}
}

var _ = Describe("Feedback", func() {
	It("reads scalars from metadata, and keeps them while the object is missing", func() {
		object := configMap()
		object.Annotations = map[string]string{"example.com/marker": "mine"}
		work := deliver(holding(object), reporting(object, workv1.FeedbackRule{Type: workv1.JSONPathsType, JsonPaths: []workv1.JsonPath{
			{Name: "uid", Path: ".metadata.uid"},
			{Name: "marker", Path: `.metadata.annotations.example\.com/marker`},
			owners.JsonPaths[0],
			{Name: "absent", Path: ".data.absent"},
			{Name: "noScalar", Path: ".metadata.annotations"},
		}}))
		live, err := stored(managed, object)()
		Expect(err).NotTo(HaveOccurred())
		want := map[string]workv1.FieldValue{"uid": text(string(live.UID)), "marker": text("mine"), "owner": text(recordOf(work).Name)}
		Eventually(feedbackOf(work)).Should(Equal(want))

		// A retry that is still queued would put the object back.
		redeliver(work, by(readOnly, object))
		Expect(managed.Client.Delete(ctx, live)).To(Succeed())

		await(work, workv1.WorkAvailable, metav1.ConditionFalse)
		Expect(feedbackOf(work)()).To(Equal(want))
	})

	It("follows a condition through a filter, and gives nothing for no match and the first of several", func() {
		podsDo(lab.Unready)
		pod := parse(`
apiVersion: v1
kind: Pod
metadata: {name: ` + unique("pod") + `, namespace: ` + lab.AddonNamespace + `}
spec: {containers: [{name: first, image: example.invalid/a}, {name: second, image: example.invalid/b}]}`)
		work := deliver(holding(pod), by(createOnly, pod), reporting(pod, paths(
			"ready", `.status.conditions[?(@.type=="Ready")].status`,
			"noMatch", `.status.conditions[?(@.type=="Other")].status`,
			"noList", `.status.others[?(@.type=="Ready")].status`,
			"several", `.spec.containers[*].name`)))
		Eventually(feedbackOf(work)).Should(Equal(map[string]workv1.FieldValue{"ready": text("False"), "several": text("first")}))
		Expect(stored(hub, work)()).To(inFirstManifest(condition("StatusFeedbackSynced", metav1.ConditionTrue)))

		podsDo(lab.Run)
		Eventually(feedbackOf(work)).Should(HaveKeyWithValue("ready", text("True")))
	})

	It("tells an unready Deployment from a ready one, which Available does not", func() {
		podsDo(lab.Unready)
		deployment := parse(`
apiVersion: apps/v1
kind: Deployment
metadata: {name: agent, namespace: ` + lab.AddonNamespace + `}
spec:
  selector: {matchLabels: {app: agent}}
  template:
    metadata: {labels: {app: agent}}
    spec: {containers: [{name: agent, image: example.invalid/agent}]}`)
		one := workv1.FieldValue{Type: workv1.Integer, Integer: ptr.To[int64](1)}

		work := deliver(holding(deployment), reporting(deployment, workv1.FeedbackRule{Type: workv1.WellKnownStatusType}))
		await(work, workv1.WorkAvailable, metav1.ConditionTrue)
		Eventually(feedbackOf(work)).Should(Equal(map[string]workv1.FieldValue{"Replicas": one}))

		l.Kubelet.SetBehaviour(nil)
		Eventually(feedbackOf(work)).Should(Equal(map[string]workv1.FieldValue{"Replicas": one, "ReadyReplicas": one, "AvailableReplicas": one}))
	})
})
