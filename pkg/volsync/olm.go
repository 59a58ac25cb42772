package volsync

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/render"
)

const (
	olmPackage   = "volsync-product"
	olmNamespace = "openshift-operators"
)

// subscriptionField is a field of the Subscription's spec that users may override.
type subscriptionField struct {
	name string
	// variable names the config variable that beats the annotation.
	variable string
	fallback string
	check    check
}

var subscriptionFields = []subscriptionField{
	{"channel", "Channel", defaultChartKey, isCatalogueName},
	{"installPlanApproval", "InstallPlanApproval", "Automatic", isApproval},
	{"source", "CatalogSource", "redhat-operators", validation.IsDNS1123Subdomain},
	{"sourceNamespace", "CatalogSourceNamespace", "openshift-marketplace", validation.IsDNS1123Label},
	{"startingCSV", "StartingCSV", "", isCatalogueName},
}

func (f subscriptionField) annotation() string { return "operator-subscription-" + f.name }

func (f subscriptionField) value(target addon.Target) (string, error) {
	if value, _ := variable(target.Config.CustomizedVariables, f.variable); value != "" {
		return value, f.check.apply("variable "+f.variable, value)
	}
	if value := target.Annotations[f.annotation()]; value != "" {
		return value, f.check.apply("annotation "+f.annotation(), value)
	}
	return f.fallback, nil
}

// subscriptionConfig is what OLM applies to the operator's Deployment.
type subscriptionConfig struct {
	NodeSelector map[string]string            `json:"nodeSelector,omitempty"`
	Tolerations  []corev1.Toleration          `json:"tolerations,omitempty"`
	Resources    *corev1.ResourceRequirements `json:"resources,omitempty"`
	Env          []corev1.EnvVar              `json:"env,omitempty"`
}

// subscribe leaves the installation to OLM.
func subscribe(target addon.Target) (addon.Variant, error) {
	spec := map[string]any{"name": olmPackage}
	for _, field := range subscriptionFields {
		value, err := field.value(target)
		if err != nil {
			return addon.Variant{}, err
		}
		if value != "" {
			spec[field.name] = value
		}
	}
	config, err := configure(target.Config)
	if err != nil {
		return addon.Variant{}, err
	}
	if len(config) > 0 {
		spec["config"] = config
	}
	subscription := &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "operators.coreos.com/v1alpha1",
		"kind":       "Subscription",
		"metadata":   map[string]any{"name": olmPackage, "namespace": olmNamespace},
		"spec":       spec,
	}}
	return addon.Variant{
		FixedNamespace: olmNamespace,
		Extras:         []addon.Object{{Unstructured: subscription}},
		Notices:        unusedByOLM(target),
	}, nil
}

func configure(spec addonv1.AddOnDeploymentConfigSpec) (map[string]any, error) {
	// Nothing is rendered in this mode, so nothing else would stop a bad selector or quantity.
	workloads := render.Workloads{NodePlacement: spec.NodePlacement, Resources: spec.ResourceRequirements, Proxy: spec.ProxyConfig}
	workloads.Proxy.CABundle = nil // A setting that is not applied must not block the others.
	if err := workloads.Validate(); err != nil {
		return nil, err
	}
	placement := cmp.Or(spec.NodePlacement, &addonv1.NodePlacement{})
	config := subscriptionConfig{
		NodeSelector: placement.NodeSelector,
		Tolerations:  placement.Tolerations,
		Env:          addon.ProxyEnv(spec.ProxyConfig),
	}
	if resources, found := operatorResources(spec.ResourceRequirements...); found {
		config.Resources = &resources
	}
	return runtime.DefaultUnstructuredConverter.ToUnstructured(&config)
}

// operatorResources matches the container ID that the charts have, so that one config serves both modes.
func operatorResources(entries ...addonv1.ContainerResourceRequirements) (corev1.ResourceRequirements, bool) {
	return render.ResourcesFor(entries, "deployments", Name, "manager")
}

// unusedByOLM names the settings that a Subscription cannot carry.
func unusedByOLM(target addon.Target) []string {
	var notices []string
	unused := func(setting, why string) {
		notices = append(notices, fmt.Sprintf("%s is not applied in OLM mode: %s.", setting, why))
	}
	if target.Annotations[chartKeyAnnotation] != "" {
		unused("Annotation "+chartKeyAnnotation, "the Subscription's channel chooses the version")
	}
	for _, v := range target.Config.CustomizedVariables {
		if !slices.ContainsFunc(subscriptionFields, func(f subscriptionField) bool { return f.variable == v.Name }) {
			unused("Variable "+v.Name, "the catalogue supplies the operator's objects and images")
		}
	}
	if len(target.Config.Registries) > 0 {
		unused("The setting registries", "mirror the catalogue's images with an ImageDigestMirrorSet on the cluster")
	}
	if len(target.Config.ProxyConfig.CABundle) > 0 {
		unused("The setting proxyConfig.caBundle", "add the certificates to the cluster's own proxy configuration")
	}
	for _, entry := range target.Config.ResourceRequirements {
		if _, found := operatorResources(entry); !found {
			unused("The resource requirement for "+entry.ContainerID, "the only container is deployments:volsync:manager")
		}
	}
	return notices
}

var catalogueName = regexp.MustCompile(`^[A-Za-z0-9][-A-Za-z0-9._+]{0,252}$`)

func isCatalogueName(value string) []string {
	if !catalogueName.MatchString(value) {
		return []string{"must be at most 253 letters, digits, '-', '.', '_' or '+', and start with a letter or digit"}
	}
	return nil
}

func isApproval(value string) []string {
	if value != "Automatic" && value != "Manual" {
		return []string{"must be Automatic or Manual"}
	}
	return nil
}
