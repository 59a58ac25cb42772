package harness

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/berth-addon/berth/pkg/plan"
	"github.com/berth-addon/berth/test/lab"
)

// Config is an AddOnDeploymentConfig in the hub's own namespace.
type Config struct {
	world *World
	Name  string
}

// Config names a config without creating it.
func (w *World) Config(name string) Config {
	return Config{world: w, Name: name}
}

// NewConfig creates a config whose spec is the YAML text, in flow style.
func (w *World) NewConfig(spec string, args ...any) Config {
	GinkgoHelper()
	config := w.Config(Unique("config"))
	Create(w.Hub, "%s", config.File(spec, args...))
	return config
}

// File returns the config as its author would write it, with a spec in flow style.
func (c Config) File(spec string, args ...any) string {
	return fmt.Sprintf("apiVersion: addon.open-cluster-management.io/v1alpha1\nkind: AddOnDeploymentConfig\n"+
		"metadata: {namespace: %s, name: %s}\nspec: %s\n", lab.HubNamespace, c.Name, fmt.Sprintf(spec, args...))
}

func (c Config) blank() *addonv1.AddOnDeploymentConfig {
	return &addonv1.AddOnDeploymentConfig{ObjectMeta: metav1.ObjectMeta{Namespace: lab.HubNamespace, Name: c.Name}}
}

// Patch merges the YAML text into the spec; null removes a field.
func (c Config) Patch(spec string, args ...any) {
	GinkgoHelper()
	patch, err := yaml.YAMLToJSON([]byte("spec: " + fmt.Sprintf(spec, args...)))
	Expect(err).NotTo(HaveOccurred())
	Expect(c.world.Hub.Client.Patch(ctx, c.blank(), client.RawPatch(types.MergePatchType, patch))).To(Succeed())
}

// MoveTo names another namespace.
func (c Config) MoveTo(namespace string) {
	GinkgoHelper()
	c.Patch("{agentInstallNamespace: %s}", namespace)
}

// Delete deletes the config.
func (c Config) Delete() {
	GinkgoHelper()
	Expect(c.world.Hub.Client.Delete(ctx, c.blank())).To(Succeed())
}

// References returns the configs as an addon's spec lists them.
func References(configs ...Config) []addonv1.AddOnConfig {
	var refs []addonv1.AddOnConfig
	for _, config := range configs {
		refs = append(refs, addonv1.AddOnConfig{
			ConfigGroupResource: plan.ConfigType, ConfigReferent: addonv1.ConfigReferent{Namespace: lab.HubNamespace, Name: config.Name},
		})
	}
	return refs
}
