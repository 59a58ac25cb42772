package render_test

import (
	"encoding/json"
	"errors"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/berth-addon/berth/pkg/render"
)

func asking(expression string) render.Input {
	return fromChart(files{
		"crds/a.yaml": `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: boxes.own.io},
			spec: {group: own.io, scope: Cluster, names: {kind: Box}, versions: [{name: v1, served: true}, {name: v0, served: false}]}}`,
		"templates/a.yaml": `{{ $apis := .Capabilities.APIVersions }}` + configMap("a", "k: {{ "+expression+" | toString | quote }}"),
	})
}

func found(q render.Question, object string) render.Answer {
	return render.Answer{Question: q, Found: true, Object: json.RawMessage(object)}
}

var loginSecret = render.Question{APIVersion: "v1", Kind: "Secret", Namespace: "team-blue", Name: "login"}

var _ = Describe("A chart's question", func() {
	DescribeTable("gets the cluster's answer", func(expression string, q render.Question) {
		in := asking(expression)
		in.Definition.LookupSecrets = []string{"other/login"}
		for want, answers := range map[string][][]render.Answer{"false": {nil, {{Question: q}}}, "true": {{found(q, `{"ok": true}`)}}} {
			for _, in.Answers = range answers {
				out := rendered(in)
				Expect(data(out, "a")).To(HaveKeyWithValue("k", want))
				Expect(out).To(And(HaveField("Questions", ConsistOf(q)), HaveField("Notices", BeEmpty())))
				Expect(out.Warnings).To(HaveLen(1 - len(in.Answers)))
			}
		}
	},
		EntryDescription("%[1]s"),
		Entry(nil, `hasKey (lookup "v1" "Secret" .Release.Namespace "login") "ok"`, loginSecret),
		Entry(nil, `hasKey (lookup "v1" "Secret" "other" "login") "ok"`, render.Question{APIVersion: "v1", Kind: "Secret", Namespace: "other", Name: "login"}),
		Entry(nil, `hasKey (lookup "v1" "Namespace" "any" "a") "ok"`, render.Question{APIVersion: "v1", Kind: "Namespace", Name: "a"}),
		Entry(nil, `hasKey (lookup "own.io/v1" "Box" "any" "a") "ok"`, render.Question{APIVersion: "own.io/v1", Kind: "Box", Name: "a"}),
		Entry(nil, `$apis.Has "keda.sh/v1"`, render.Question{APIVersion: "keda.sh/v1"}),
		Entry(nil, `has "keda.sh/v1/Scaler" $apis`, render.Question{APIVersion: "keda.sh/v1", Kind: "Scaler"}),
		Entry(nil, `$apis.Has "route.openshift.io/v1"`, render.Question{APIVersion: "route.openshift.io/v1"}),
	)

	It("finds only the metadata of an object that is too large, and says so", func() {
		in := asking(`keys (lookup "v1" "Secret" "team-blue" "login") | join ","`)
		in.Answers = []render.Answer{{Question: loginSecret, Found: true, Partial: true, Object: json.RawMessage(`{"metadata": {}}`)}}
		out := rendered(in)
		Expect(data(out, "a")).To(HaveKeyWithValue("k", "metadata"))
		Expect(out).To(And(HaveField("Questions", ConsistOf(loginSecret)), HaveField("Notices", ConsistOf(ContainSubstring("too large")))))
	})

	DescribeTable("is a notice, and finds nothing whatever the answers hold", func(arguments, notice string) {
		in := asking("len (lookup " + arguments + ")")
		in.Answers = []render.Answer{
			found(render.Question{APIVersion: "v1", Kind: "Secret", Namespace: "other", Name: "login"}, `{"ok": true}`),
		}
		out := rendered(in)
		Expect(data(out, "a")).To(HaveKeyWithValue("k", "0"))
		Expect(out).To(And(HaveField("Questions", BeEmpty()), HaveField("Notices", ConsistOf(ContainSubstring(notice)))))
	},
		Entry(nil, `"v1" "Node" "" ""`, "a list of Node"),
		Entry(nil, `"v1" "Secret" "other" "login"`, "lookupSecrets"),
		Entry(nil, `"v1" "SECRET" "other" "login"`, "no object can have"),
		Entry(nil, `"v1" "Secret" "" "login"`, "no object can have"),
		Entry(nil, `"v1" "ConfigMap" "a" "../b"`, "no object can have"),
		Entry(nil, `"a/b/c" "Thing" "a" "b"`, "no object can have"),
	)

	It("is not asked about what the hub knows", func() {
		in := asking(`and ($apis.Has "route.openshift.io/v1") ($apis.Has "keda.sh/v1") ($apis.Has "apps/v1")`)
		in.OpenShift, in.Definition.APIVersions = true, []string{"keda.sh/v1/Scaler"}
		Expect(rendered(in).Questions).To(BeEmpty())
	})

	It("sees the APIs of crds/ once the cluster has been asked", func() {
		in := asking(`list ($apis.Has "own.io/v1") ($apis.Has "own.io/v1/Box") ($apis.Has "own.io/v0")`)
		Expect(data(rendered(in), "a")).To(HaveKeyWithValue("k", "[false false false]"))
		in.Answers = []render.Answer{}
		Expect(data(rendered(in), "a")).To(HaveKeyWithValue("k", "[true true false]"))
		Expect(rendered(in).Questions).To(HaveLen(3))
	})

	It("is one of at most 50", func() {
		out := rendered(asking(`tpl "{{ range until 60 }}{{ lookup \"v1\" \"Node\" \"\" (print .) }}{{ end }}" .`))
		Expect(out).To(And(HaveField("Questions", HaveLen(50)), HaveField("Notices", ConsistOf(ContainSubstring("other 10")))))
	})

	It("comes with a render that fails for want of the answer", func() {
		in := asking(`required "no login" (lookup "v1" "Secret" .Release.Namespace "login").data`)
		Expect(render.QuestionsOf(errors.Join(failure(in)))).To(ConsistOf(loginSecret))
		Expect(render.QuestionsOf(nil)).To(BeEmpty())
	})

	It("never has the stand-in for a random name", func() {
		in := asking(`lookup "v1" "Node" "" (randAlpha 12)`)
		Expect(rendered(in).Questions).To(HaveLen(1))
	})
})

var _ = DescribeTable("A failed render does not quote a secret", func(expression string) {
	in := asking(`fail (print "<" (` + expression + `) ">")`)
	in.Answers = []render.Answer{found(loginSecret, `{"data": {"k": "aHVudGVyMg=="}}`)}
	Expect(failure(in)).To(MatchError(MatchRegexp(`<(url:)?\(hidden\)>`)))
},
	Entry(nil, `randAlphaNum 12`),
	Entry(nil, `print "url:" (uuidv4)`),
	Entry(nil, `print "user:" (randAscii 12) | b64enc | b64enc`),
	Entry(nil, `genPrivateKey "ecdsa"`),
	Entry(nil, `(lookup "v1" "Secret" .Release.Namespace "login").data.k`),
	Entry(nil, `(lookup "v1" "Secret" .Release.Namespace "login").data.k | b64dec`),
)
