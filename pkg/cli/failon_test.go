package cli

import (
	"bytes"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/spf13/cobra"

	"github.com/berth-addon/berth/pkg/fleet"
)

var _ = DescribeTable("--fail-on", func(value, want string) {
	forecast := fleet.Forecast{
		Addon: "a", Groups: []fleet.Group{{Clusters: []string{"east"}, Outcome: fleet.Outcome{Action: fleet.Move}}},
		Others: []fleet.Forecast{{Addon: "b", Groups: []fleet.Group{{Clusters: []string{"west"}, Outcome: fleet.Outcome{Action: fleet.Uninstall}}}}},
	}
	var flag failOnFlag
	var stderr bytes.Buffer
	cmd := &cobra.Command{Use: "berth"}
	cmd.SetErr(&stderr)
	Expect(flag.Set(value)).To(Succeed())

	err := flag.check(cmd, forecast)

	Expect(stderr.String()).To(Equal(want))
	Expect(err != nil).To(Equal(want != ""))
},
	Entry(nil, "restart,conflict", ""),
	Entry(nil, "move", "berth: --fail-on move: a on east\n"),
	Entry(nil, "restart, uninstall", "berth: --fail-on uninstall: b on west\n"),
)

var _ = It("Progress shows only on a terminal, and leaves nothing behind", func() {
	out := gbytes.NewBuffer()
	soFar := func() string { return "3 installations" }
	(&screen{out: out}).progress("Planning", soFar)()
	Expect(out.Contents()).To(BeEmpty())

	done := (&screen{out: out, terminal: true}).progress("Planning", soFar)
	Eventually(out, "1m").Should(gbytes.Say(`Planning\.\.\. 3 installations`))
	done()

	Expect(string(out.Contents())).To(HaveSuffix("\r\x1b[K"))
})
