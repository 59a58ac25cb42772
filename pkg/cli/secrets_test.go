package cli

import (
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/spf13/cobra"
)

var _ = Describe("The value of a Secret", func() {
	It("is in the objects that relocate writes, but not in its warnings", func() {
		outcome := berth(`{apiVersion: v1, kind: Secret, metadata: {name: login, namespace: old}, stringData: {password: open-sesame}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: users, namespace: old}, data: {open-sesame: "it is old here"}}`, "relocate", "--from", "old", "--to", "new")

		Expect(outcome.Stdout).To(ContainSubstring("open-sesame"))
		Expect(outcome.Stderr).To(And(ContainSubstring("data.(hidden)"), Not(ContainSubstring("sesame"))))
	})

	It("is not in the error that check reports of a template", func() {
		definition := saved("addon.yaml", "{apiVersion: berth.dev/v1alpha1, kind: AddonDefinition, name: demo, source: {chart: ./chart}, values: {password: open-sesame}}")
		chart := filepath.Join(filepath.Dir(definition), "chart")
		Expect(os.MkdirAll(filepath.Join(chart, "templates"), 0o700)).To(Succeed())
		Expect(os.WriteFile(filepath.Join(chart, "Chart.yaml"), []byte("{apiVersion: v2, name: demo, version: 1.0.0}"), 0o600)).To(Succeed())
		Expect(os.WriteFile(filepath.Join(chart, "templates", "a.yaml"), []byte(`{{ fail (print .Values.password " is weak") }}`), 0o600)).To(Succeed())

		Expect(berth("", "check", definition).Stdout).To(ContainSubstring("(hidden) is weak"))
	})

	It("is not logged with a request's body, whatever the level", func() {
		f, cmd := &controllerFlags{}, &cobra.Command{}
		cmd.SetErr(GinkgoWriter)
		f.bind(cmd.Flags())
		Expect(cmd.Flags().Parse([]string{"--zap-log-level=10"})).To(Succeed())

		logger, err := f.logger(cmd)

		Expect(err).NotTo(HaveOccurred())
		Expect(logger.V(7).Enabled()).To(BeTrue())
		Expect(logger.V(8).Enabled()).To(BeFalse())
	})
})
