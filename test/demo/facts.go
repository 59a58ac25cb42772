package main

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/berth-addon/berth/pkg/guard"
	"github.com/berth-addon/berth/pkg/plan"
	"github.com/berth-addon/berth/test/demo/greeter"
	"github.com/berth-addon/berth/test/lab"
)

// expect passes on what was read, with an error unless it is as wanted.
func expect(wanted bool, text string) (string, error) {
	if !wanted {
		return "", fmt.Errorf("found %q", text)
	}
	return text, nil
}

// status is what a console shows once the addon is available in the namespace.
func (a addon) status(namespace string) fact {
	return func(ctx context.Context) (string, error) {
		var mca addonv1.ManagedClusterAddOn
		if err := a.lab.Hub.Client.Get(ctx, client.ObjectKey{Namespace: lab.ClusterName, Name: a.name}, &mca); err != nil {
			return "", err
		}
		state, cause := plan.Shown(mca.Status.Conditions)
		if cause == nil {
			return expect(false, string(state))
		}
		return expect(state == plan.Available && mca.Status.Namespace == namespace, fmt.Sprintf("%s: %s", state, cause.Message))
	}
}

// agent is the cluster's only Deployment of the addon, once it is ready in the namespace with that node selector.
func (a addon) agent(namespace string, selector map[string]string) fact {
	return func(ctx context.Context) (string, error) {
		var list appsv1.DeploymentList
		if err := a.lab.Managed.Client.List(ctx, &list, client.MatchingFields{"metadata.name": a.name}); err != nil {
			return "", err
		}
		if len(list.Items) != 1 {
			return "", fmt.Errorf("found %d Deployments", len(list.Items))
		}
		d := list.Items[0]
		text := fmt.Sprintf("Deployment %s/%s (uid %.8s), %d/%d ready", d.Namespace, d.Name, d.UID, d.Status.ReadyReplicas, *d.Spec.Replicas)
		nodes := d.Spec.Template.Spec.NodeSelector
		if len(nodes) > 0 {
			text += ", on nodes with " + labels.FormatLabels(nodes)
		}
		return expect(d.Namespace == namespace && d.Status.ReadyReplicas == *d.Spec.Replicas && maps.Equal(nodes, selector), text)
	}
}

func (a addon) storedNamespace(ctx context.Context) (string, error) {
	var config addonv1.AddOnDeploymentConfig
	err := a.lab.Hub.Client.Get(ctx, client.ObjectKey{Namespace: lab.HubNamespace, Name: a.name}, &config)
	return "agentInstallNamespace: " + config.Spec.AgentInstallNamespace, err
}

// event is the hub's record of what became of the namespace.
func (a addon) event(reason plan.Reason, namespace string) fact {
	return func(ctx context.Context) (string, error) {
		var list corev1.EventList
		if err := a.lab.Hub.Client.List(ctx, &list, client.InNamespace(lab.ClusterName), client.MatchingFields{"involvedObject.name": a.name}); err != nil {
			return "", err
		}
		var others []string
		for _, event := range list.Items {
			if event.Reason == string(reason) && strings.Contains(event.Message, " namespace "+namespace) {
				return event.Message, nil
			}
			others = append(others, event.Message)
		}
		return expect(false, strings.Join(others, " "))
	}
}

func (a addon) claim(namespace, name string) fact {
	return func(ctx context.Context) (string, error) {
		var claim corev1.PersistentVolumeClaim
		if err := a.lab.Managed.Client.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, &claim); err != nil {
			return "", err
		}
		if claim.DeletionTimestamp != nil {
			return "", fmt.Errorf("claim %s/%s is being deleted", namespace, name)
		}
		return fmt.Sprintf("%s/%s is still there", claim.Namespace, claim.Name), nil
	}
}

// namespaces lists those that are not the platform's, once they are exactly the wanted ones.
func (a addon) namespaces(wanted ...string) fact {
	return func(ctx context.Context) (string, error) {
		var list corev1.NamespaceList
		if err := a.lab.Managed.Client.List(ctx, &list); err != nil {
			return "", err
		}
		var names []string
		for _, namespace := range list.Items {
			if !guard.Reserved(namespace.Name) {
				names = append(names, namespace.Name)
			}
		}
		return expect(slices.Equal(names, wanted), strings.Join(names, ", ")+", besides the platform's own")
	}
}

// refusal is the API server's answer to a Greeting without a message, once the webhooks have the namespace's certificate.
func (a addon) refusal(webhooks *greeter.Server, namespace string) fact {
	return func(ctx context.Context) (string, error) {
		if err := webhooks.Mount(ctx, a.lab.Managed.Client, namespace); err != nil {
			return "", err
		}
		answer := fmt.Sprint(greeter.Greet(ctx, a.lab.Managed.Client, ""))
		return expect(strings.Contains(answer, greeter.Refusal), answer)
	}
}

// calls are those that the API server has made, once it has admitted a proper Greeting.
func (a addon) calls(webhooks *greeter.Server) fact {
	return func(ctx context.Context) (string, error) {
		if err := greeter.Greet(ctx, a.lab.Managed.Client, "hello"); err != nil {
			return "", err
		}
		calls := slices.Sorted(slices.Values(webhooks.Calls()))
		return expect(len(calls) == 2, strings.Join(calls, ", "))
	}
}
