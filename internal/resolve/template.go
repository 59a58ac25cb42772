package resolve

import (
	addonv1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/berth-addon/berth/pkg/render"
)

// asTemplate reads the config as OCM's template controller does, for which its mirrors replace the cluster's.
func asTemplate(settings render.Workloads, spec addonv1.AddOnDeploymentConfigSpec) render.Workloads {
	settings.Template = render.TemplateFacts{
		NamespaceNamed: spec.AgentInstallNamespace != "", Selects: spec.NodePlacement != nil && spec.NodePlacement.NodeSelector != nil,
	}
	if spec.Registries != nil {
		settings.Registries = spec.Registries
	}
	return settings
}
