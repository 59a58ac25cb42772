package lab_test

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/berth-addon/berth/test/lab"
)

var _ = It("Run keeps a program's output and returns its exit error", func() {
	p, err := l.Run("greeter", []string{"WHO=lab"}, "sh", "-c", `echo "hello $WHO"; exec sleep 600`)
	Expect(err).NotTo(HaveOccurred())
	Eventually(p.Log).Should(Equal("hello lab\n"))
	Expect(p.Stop()).To(MatchError(ContainSubstring("terminated")))
})

var _ = It("Start names the programs that are not on PATH", func(ctx context.Context) {
	GinkgoT().Setenv("PATH", GinkgoT().TempDir())
	Expect(lab.Start(ctx, lab.Options{})).Error().To(MatchError(ContainSubstring("etcd, kube-apiserver")))
})
