package render_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/berth-addon/berth/pkg/addon"
)

// The first release computed these, and hubs have stored the like.
var _ = DescribeTable("The revision stays as released", func(text, revision string) {
	in := fromManifests(text, hookJob("setup", "pre-upgrade", "tool"))
	in.Definition.Objects = []addon.Rule{{Kind: "ConfigMap", Keep: true, AgentWrites: []string{".data"}}}
	Expect(rendered(in).Revision).To(Equal(revision))
},
	Entry("with nothing but the hook", "", "37517e5f3dc66819f61f"),
	Entry("with text that JSON escapes", configMap("a", "k: <a & é>"), "3f96e42734056d0a2084"),
	Entry("with an exact repeat", configMap("a", "k: v")+"---\n"+configMap("a", "k: v"), "1316c3a46bd82d864865"),
)
