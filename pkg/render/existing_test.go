package render_test

import (
	"encoding/base64"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/berth-addon/berth/pkg/manifest"
	"github.com/berth-addon/berth/pkg/render"
)

const rolling = `---
apiVersion: apps/v1
kind: Deployment
metadata: {name: app}
spec:
  template:
    metadata:
      annotations: {app.io/rollme: {{ randAlphaNum 5 | quote }}, at: {{ now | date "2006" | quote }}, sum: {{ sha256sum $p | quote }} }
    spec:
      containers: [{name: main, image: app, env: [{name: URL, value: {{ print "db://u:" $p "@host" | quote }} }]}]
`

func held(fields []render.Field) []render.Field {
	fields = slices.Clone(fields)
	for i := range fields {
		fields[i].Held = true
	}
	return fields
}

func inSecret(key, text string) render.Field {
	return render.Field{
		Object: manifest.ID{Kind: "Secret", Namespace: "team-blue", Name: "s"}, Path: ".data." + key, Text: base64.StdEncoding.EncodeToString([]byte(text)),
	}
}

var _ = Describe("Existing fields", func() {
	const password = `{{ $p := randAlphaNum 16 }}`

	It("are asked for where a generated value lasts", func() {
		out := rendered(template(password + secret("s", "db.password: {{ $p }}\nuser: ann") + rolling +
			"---\n{apiVersion: v1, kind: Pod, metadata: {name: p, annotations: {p: {{ $p }} } } }"))
		Expect(out.Fields).To(ConsistOf(
			inSecret(`db\.password`, secrets(out)["db.password"]),
			HaveField("Path", `.spec.template.metadata.annotations.app\.io/rollme`),
			And(HaveField("Path", `.spec.template.spec.containers[?(@.name=="main")].env[?(@.name=="URL")].value`),
				HaveField("Text", "db://u:"+secrets(out)["db.password"]+"@host")),
		))
	})

	DescribeTable("give back the same objects, with no record or another one", func(text string) {
		in := template(password + text)
		running, other := rendered(in), rendered(in)
		in.Existing = running.Fields
		for _, in.Generated = range []render.Generated{"", other.Generated} {
			out, _ := remember(Default, in)
			Expect(out.Objects).To(Equal(running.Objects))
		}
	},
		Entry("for a password with its URL and checksum", secret("s", "p: {{ $p }}")+rolling),
		Entry("for a password that is only in a URL", rolling),
		Entry("for a file with several", secret("s", "file: |\n  [a]\n  password = {{ $p }}\n  [b]\n  password = {{ uuidv4 }} {{ randAlpha 9 }}{{ randAlpha 9 }}")),
		Entry("under base64", secret("s", `auth: {{ dict "auth" (print "u:" $p | b64enc) | toJson | quote }}`)),
		Entry("for random bytes", "{apiVersion: v1, kind: Secret, metadata: {name: s}, data: {k: {{ randBytes 32 }} } }"),
		Entry("for a password's hash", secret("s", "p: {{ $p }}\nusers: {{ htpasswd `ann` $p }}")),
		Entry("for a checksum of a value that is nowhere else", secret("s", "k: {{ sha256sum $p | quote }}")),
		Entry("for an indented key", secret("s", "file: |\n  key: |{{ genPrivateKey `ecdsa` | nindent 8 }}")),
	)

	DescribeTable("bring a password that was supplied to every use", func(existing ...render.Field) {
		in := template(password + secret("s", "p: {{ $p }}\nurl: db://u:{{ $p }}@new\nuser: admin"))
		in.Existing = existing
		out, _ := remember(Default, in)
		Expect(secrets(out)).To(Equal(map[string]string{"p": "admin", "url": "db://u:admin@new", "user": "admin"}))
	},
		Entry("from its field, whatever a URL has", inSecret("url", "db://u:stale@new"), inSecret("p", "admin")),
		Entry("from a URL that has since changed", inSecret("url", "db://u:admin@old")),
		Entry("past a field that is empty", inSecret("p", ""), inSecret("url", "db://u:admin@new")),
	)

	It("give a password that the chart cuts to its other uses", func() {
		in := template(`{{ $p := randAlpha 32 | lower | trunc 12 }}` + secret("s", "p: {{ $p }}") + configMap("c", "url: db://{{ $p }}@host"))
		running := rendered(in)
		in.Existing = running.Fields
		out, _ := remember(Default, in)
		Expect(out.Objects).To(Equal(running.Objects))
	})

	It("do not have an escaped password escaped again", func() {
		in := template(secret("s", "url: db://u:{{ randAscii 40 | urlquery }}@host"))
		running := rendered(in)
		in.Generated, in.Existing = running.Generated, held(running.Fields)
		Expect(rendered(in).Objects).To(Equal(running.Objects))
	})

	It("do not keep the hash of another password", func() {
		in := template(secret("s", "users: {{ htpasswd `ann` .Values.p }}"))
		in.Values = map[string]any{"p": "old"}
		running := rendered(in)
		in.Values, in.Existing = map[string]any{"p": "new"}, running.Fields
		Expect(rendered(in).Objects).NotTo(Equal(running.Objects))
	})

	It("put right a record of version 1 whose calls have shifted", func() {
		running := rendered(template(secret("s", "db: {{ randAlpha 16 }}")))
		in := template(secret("s", "cache: {{ randAlpha 16 }}\ndb: {{ randAlpha 16 }}"))
		in.Generated, in.Existing = legacy(running.Generated), held(running.Fields)
		out, _ := remember(Default, in)
		Expect(secrets(out)).To(And(HaveKeyWithValue("db", secrets(running)["db"]), HaveKeyWithValue("cache", Not(Equal(secrets(running)["db"])))))
	})

	Describe("that cannot be inverted", func() {
		var in render.Input
		BeforeEach(func() {
			in = template(password + secret("s", "k: {{ .Values.prefix }}{{ sha256sum $p }}"))
			in.Values = map[string]any{"prefix": "a"}
		})

		It("are pinned through a move, until the chart renders another text", func() {
			in.Existing = held([]render.Field{inSecret("k", "theirs")})
			_, in.Generated = remember(Default, in)
			in.Existing, in.Namespace = nil, "team-red"
			Expect(secrets(rendered(in))).To(HaveKeyWithValue("k", "theirs"))
			in.Values = map[string]any{"prefix": "b"}
			Expect(secrets(rendered(in))).To(HaveKeyWithValue("k", HavePrefix("b")))
		})

		It("do not hold back a change when the record made them", func() {
			running := rendered(in)
			in.Generated, in.Existing, in.Values = running.Generated, held(running.Fields), map[string]any{"prefix": "b"}
			Expect(secrets(rendered(in))).To(HaveKeyWithValue("k", "b"+secrets(running)["k"][1:]))
		})
	})

	It("reach a chart that looks its password up on an upgrade", func() {
		in := template(secret("s", `p: {{ if .Release.IsUpgrade }}{{ (lookup "v1" "Secret" .Release.Namespace "s").data.p | b64dec }}{{ else }}{{ randAlpha 9 }}{{ end }}`))
		in.Release, in.Existing = 2, []render.Field{inSecret("p", "theirs")}
		out, _ := remember(Default, in)
		Expect(out.Fields).To(Equal(in.Existing))
	})
})
