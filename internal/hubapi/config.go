package hubapi

import (
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"open-cluster-management.io/addon-framework/pkg/utils"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/berth-addon/berth/pkg/plan"
)

// ConfigOf hashes the object as it came, as OCM does. A typed one would hash differently.
func ConfigOf(obj *unstructured.Unstructured) (plan.Config, error) {
	config := plan.Config{AddOnDeploymentConfig: &addonv1.AddOnDeploymentConfig{}}
	err := runtime.DefaultUnstructuredConverter.FromUnstructured(obj.Object, config.AddOnDeploymentConfig)
	if err == nil {
		config.Hash, err = utils.GetSpecHash(obj)
	}
	if err != nil {
		return plan.Config{}, fmt.Errorf("read AddOnDeploymentConfig %s/%s: %w", obj.GetNamespace(), obj.GetName(), err)
	}
	return config, nil
}
