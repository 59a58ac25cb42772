package cli

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
)

func TestCLI(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "The command line")
}

// No spec may find the cluster of whoever runs it.
var _ = BeforeEach(func() {
	GinkgoT().Setenv("KUBECONFIG", saved("kubeconfig", ""))
	GinkgoT().Setenv("KUBERNETES_SERVICE_HOST", "")
})

const greeter = "../../manifests/examples/greeter/addon.yaml"

type result struct {
	Stdout, Stderr string
	Status         int
}

func runAs(program, stdin string, args ...string) result {
	var stdout, stderr bytes.Buffer
	status := run(context.Background(), append([]string{program}, args...), strings.NewReader(stdin), &stdout, &stderr)
	return result{Stdout: stdout.String(), Stderr: stderr.String(), Status: status}
}

func berth(stdin string, args ...string) result {
	return runAs("berth", stdin, args...)
}

func saved(name, text string) string {
	GinkgoHelper()
	path := filepath.Join(GinkgoT().TempDir(), name)
	Expect(os.WriteFile(path, []byte(text), 0o600)).To(Succeed())
	return path
}

// failWith matches one line of error that contains the text, and no output.
func failWith(status int, text string) types.GomegaMatcher {
	return And(HaveField("Status", status), HaveField("Stdout", BeEmpty()), HaveField("Stderr", And(MatchRegexp(`^berth: .*\n$`), ContainSubstring(text))))
}

func object(version, kind, metadata, rest string) string {
	return fmt.Sprintf("---\napiVersion: addon.open-cluster-management.io/%s\nkind: %s\nmetadata: {%s}\n%s\n", version, kind, metadata, rest)
}

func config(name, spec string) string {
	return object("v1alpha1", "AddOnDeploymentConfig", "namespace: hub, name: "+name, "spec: {"+spec+"}")
}

const configType = "group: addon.open-cluster-management.io, resource: addondeploymentconfigs"

func refTo(name string) string {
	return "[{" + configType + ", namespace: hub, name: " + name + "}]"
}

func mca(cluster, spec string) string {
	return object("v1beta1", "ManagedClusterAddOn", "name: volsync, namespace: "+cluster, "spec: {"+spec+"}")
}

func cma(spec string) string {
	return object("v1beta1", "ClusterManagementAddOn", "name: volsync", "spec: {"+spec+"}")
}
