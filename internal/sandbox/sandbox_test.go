package sandbox

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/check"
	"github.com/berth-addon/berth/pkg/render"
	"github.com/berth-addon/berth/pkg/source"
)

func TestSandbox(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Sandbox")
}

const (
	sound    = `{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}`
	spinning = `{{ $n := until 100000 }}{{ range $n }}{{ range $n }}{{ range $n }}{{ end }}{{ end }}{{ end }}`
	doubling = `{{ $s := "x" }}{{ range until 60 }}{{ $s = print $s $s }}{{ end }}`
)

// inputOf takes further files as pairs of a path and a text.
func inputOf(name, template string, files ...string) render.Input {
	GinkgoHelper()
	folder := fstest.MapFS{"Chart.yaml": {Data: []byte("{apiVersion: v2, version: 1.0.0, name: " + name + "}")}, "templates/a.yaml": {Data: []byte(template)}}
	for i := 0; i < len(files); i += 2 {
		folder[files[i]] = &fstest.MapFile{Data: []byte(files[i+1])}
	}
	content, err := source.ChartFS(folder)
	Expect(err).NotTo(HaveOccurred())
	return render.Input{Definition: &addon.Definition{Name: name, Namespace: addon.Namespaces{Default: "home"}}, Content: content, Namespace: "home"}
}

func rendererWith(l limits) Renderer {
	r := Renderer{pool: newPool(l)}
	DeferCleanup(r.pool.close)
	return r
}

func failureOf(r Renderer, in render.Input) *render.UnfinishedError {
	_, err := r.Render(in)
	stopped, _ := errors.AsType[*render.UnfinishedError](err)
	return stopped
}

var _ = Describe("A worker", func() {
	It("gives what a render in this process gives, and is used again", func() {
		in := inputOf("rich", `{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {all: {{ printf "%#v" .Values | quote }},
  file: {{ .Files.Get "blob" | b64enc | quote }}, release: "{{ .Release.Revision }}", seen: "{{ len (lookup "v1" "Service" "home" "peer") }}"}}
---
{apiVersion: batch/v1, kind: Job, metadata: {name: b, annotations: {helm.sh/hook: pre-upgrade}}, spec: {activeDeadlineSeconds: 9007199254740993}}`,
			"values.yaml", "{big: 12345678, none: null, empty: [], map: {}}", "blob", "\xff\x00",
			"charts/sub/Chart.yaml", "{apiVersion: v2, name: sub, version: 1.0.0}", "charts/sub/values.yaml", "port: 80",
			"charts/sub/templates/a.yaml", `{apiVersion: v1, kind: Service, metadata: {name: c}, spec: {ports: [{port: {{ .Values.port }} }]}}`)
		in.Values, in.Release, in.Answers = map[string]any{"count": int64(3000000)}, 2, []render.Answer{}
		want, err := render.Render(in)
		Expect(err).NotTo(HaveOccurred())
		Expect(want).To(And(HaveField("Objects", HaveLen(3)), HaveField("Hooks", HaveLen(1)), HaveField("Questions", HaveLen(1))))

		r := rendererWith(defaultLimits)
		Expect(r.Render(in)).To(Equal(want))
		first := r.pool.idle[0]
		Expect(r.Render(in)).To(Equal(want))
		a := &addon.Addon{Definition: *in.Definition, Content: in.Content}
		Expect(r.Check(a)).To(Equal(check.Check(a)))
		Expect(r.pool.idle).To(ConsistOf(BeIdenticalTo(first)))

		By("and is replaced when it has died meanwhile")
		first.stop()
		Expect(r.Render(in)).To(Equal(want))
	})

	It("hands back a chart's own error, with its questions", func() {
		in := inputOf("asking", `{{ if not (lookup "v1" "Service" "home" "peer") }}{{ fail "no peer" }}{{ end }}`)
		in.Answers = []render.Answer{}
		_, want := render.Render(in)
		_, err := rendererWith(defaultLimits).Render(in)
		Expect(err).To(MatchError(want.Error()))
		Expect(render.QuestionsOf(err)).To(And(HaveLen(1), Equal(render.QuestionsOf(want))))
	})

	It("has nothing of its parent's environment", func() {
		if runtime.GOOS != "linux" {
			Skip("only Linux shows another process's environment")
		}
		GinkgoT().Setenv("HUB_TOKEN", "sesame")
		r := rendererWith(defaultLimits)
		Expect(r.Render(inputOf("sound", sound))).Error().NotTo(HaveOccurred())
		Expect(os.ReadFile(fmt.Sprintf("/proc/%d/environ", r.pool.idle[0].cmd.Process.Pid))).To(And(ContainSubstring(workerVariable), Not(ContainSubstring("sesame"))))
	})

	DescribeTable("is stopped for good at the limit of", func(tighten func(*limits), template, limit string) {
		l := defaultLimits
		tighten(&l)
		r := rendererWith(l)
		Expect(failureOf(r, inputOf("runaway", template))).To(And(
			HaveField("Message", MatchRegexp("chart runaway was stopped at the limit of .* "+limit)), HaveField("RetryAfter", BeZero())))
		Expect(r.Render(inputOf("sound", sound))).Error().NotTo(HaveOccurred())
	},
		Entry("time", func(l *limits) { l.CPU = 500 * time.Millisecond }, spinning, "processor time"),
		Entry("memory", func(l *limits) { l.Memory = 192 << 20 }, doubling, "memory"),
		Entry("memory, in one allocation", func(l *limits) { l.Memory = 192 << 20 }, `{{ repeat 2000000000 "x" | len }}`, "memory"),
		Entry("output", func(l *limits) { l.Result = 64 << 10 }, `{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {a: {{ repeat 100000 "x" }} }}`, "output"),
	)

	It("is not started for a template that is oversized already", func() {
		r := rendererWith(defaultLimits)
		Expect(r.Render(inputOf("huge", "a: "+strings.Repeat("x", 4<<20+1)))).Error().To(MatchError(ContainSubstring("huge/templates/a.yaml: line 1: an object is larger")))
		Expect(r.pool.idle).To(BeEmpty())
	})
})

var _ = It("A runaway holds up no other addon, has its own postponed, and ends with the manager", func() {
	l := defaultLimits
	l.CPU = time.Hour
	r, runaway, ended := rendererWith(l), inputOf("runaway", spinning), make(chan *render.UnfinishedError, addonShare)
	for range addonShare {
		go func() { ended <- failureOf(r, runaway) }()
	}
	Eventually(func() int {
		r.pool.mu.Lock()
		defer r.pool.mu.Unlock()
		return len(r.pool.running)
	}, time.Minute).Should(Equal(addonShare))

	Expect(r.Render(inputOf("sound", sound))).Error().NotTo(HaveOccurred())
	Expect(failureOf(r, runaway)).To(HaveField("Queued", true))
	Expect(r.Await(runaway, nil)).To(HaveField("Queued", true))
	Expect(ended).To(BeEmpty())
	r.pool.close()
	Eventually(ended, time.Minute).Should(Receive(HaveField("Queued", true)))
})

var _ = DescribeTable("A job", func(d demand, want admission) { Expect(admit(d)).To(Equal(want)) },
	Entry("starts when there is room", demand{own: 1, quick: 3}, start),
	Entry("waits when its addon has its share", demand{own: 2, quick: 2}, wait),
	Entry("waits when all workers are busy", demand{quick: 4}, wait),
	Entry("is postponed behind a slow one", demand{own: 2, waited: slow}, postpone),
	Entry("of a command waits behind a slow one", demand{patient: true, own: 2, waited: slow}, wait),
	Entry("runs alone after a runaway", demand{runaways: 1, own: 1}, postpone),
	Entry("is refused beside one of a chart that keeps running away", demand{runaways: 3, own: 1}, refuse),
	Entry("of such a chart still gets its try, since its values may be sound", demand{runaways: 1000}, start),
	Entry("of such a chart is refused in a command", demand{patient: true, runaways: 3}, refuse),
)
