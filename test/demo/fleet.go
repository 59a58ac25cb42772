package main

import (
	"context"
	"fmt"
	"os/exec"
	"regexp"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/berth-addon/berth/pkg/work"
	"github.com/berth-addon/berth/test/answer"
	"github.com/berth-addon/berth/test/demo/beacon"
	"github.com/berth-addon/berth/test/lab"
)

// definitionsCRD is relative to the root of the checkout.
const definitionsCRD = "manifests/berth/generated/berth.dev_addondefinitions.yaml"

// answered are the clusters besides the canary. They have no work agent, so the demo answers their works.
var answered = []string{"east", "west"}

// tellFleet takes a chart of that repository to three clusters.
func tellFleet(a addon, repository string) {
	a.begin("Add a chart to three clusters with one command. cluster1 is the canary; east and west are only simulated.")
	a.place()
	a.run("add", a.name, "--repository", repository, "--chart", beacon.Name, "--version", beacon.First, "--namespace", "monitoring",
		"--placement", "default/prod", "--canary", lab.CanaryGroup, "--fact", "region=label:region")
	a.show("rollout", a.rollout("done", beacon.First))
	a.show("label", a.arguments("monitoring", "--region=north"))

	a.begin("Upgrade to a version whose image cannot be pulled. It stops at the canary, which goes back.")
	a.run("add", a.name, "--version", beacon.Broken, "--timeout", "10s")
	a.show("rollout", a.rollout("stopped", beacon.First))
	a.show("canary", a.printed(`The [^.]*went back[^.]*\.`, "status", "--addon", a.name, "--problems"))

	a.begin("Upgrade to the version that mends it.")
	a.run("add", a.name, "--version", beacon.Fixed)
	a.show("rollout", a.rollout("done", beacon.Fixed))
}

func (a addon) place() {
	a.lab.Kubelet.SetBehaviour(beacon.Pull)
	a.do(func() error {
		return a.lab.Register(a.ctx, lab.ClusterName, map[string]string{"env": "prod", "region": "north", lab.CanaryGroup: "true"})
	})
	for _, cluster := range answered {
		a.do(func() error {
			return a.lab.Register(a.ctx, cluster, map[string]string{"env": "prod", "region": cluster})
		})
	}
	a.do(func() error { return a.lab.PlaceWithCanary(a.ctx, "default", "prod", lab.ClusterName, answered...) })
}

func (s *stage) command(ctx context.Context, args ...string) (string, error) {
	out, err := exec.CommandContext(ctx, s.berth, append(args, "--kubeconfig", s.lab.Hub.Kubeconfig)...).CombinedOutput()
	return string(out), err
}

// run shows a command of berth's, and runs it.
func (s *stage) run(args ...string) {
	s.do(func() error {
		fmt.Println("   $ berth", strings.Replace(strings.Join(args, " "), " --placement", " \\\n       --placement", 1))
		if out, err := s.command(s.ctx, args...); err != nil {
			return fmt.Errorf("step %d: %w: %s", s.scene, err, out)
		}
		return nil
	})
}

// printed is the part of a command's output that matches.
func (s *stage) printed(pattern string, args ...string) fact {
	return func(ctx context.Context) (string, error) {
		out, _ := s.command(ctx, args...) // Status exits 1 for what is Degraded.
		if match := regexp.MustCompile(pattern).FindString(out); match != "" {
			return match, nil
		}
		return expect(false, out)
	}
}

// rollout is what berth status says of it, once it is in that state and every cluster has the version.
func (a addon) rollout(state, version string) fact {
	return func(ctx context.Context) (string, error) {
		if err := a.answer(ctx); err != nil {
			return "", err
		}
		out, _ := a.command(ctx, "status", "--addon", a.name) // It exits 1 for what is Degraded.
		progress := regexp.MustCompile(`: (` + state + ` \(.*\))\n`).FindStringSubmatch(out)
		var versions []string
		for _, row := range regexp.MustCompile(`(?m)^(\S+) .* config \S+ +(`+regexp.QuoteMeta(version)+`) `).FindAllStringSubmatch(out, -1) {
			versions = append(versions, row[1]+" "+row[2])
		}
		if progress == nil || len(versions) != 1+len(answered) {
			return expect(false, out)
		}
		return progress[1] + ": " + strings.Join(versions, ", "), nil
	}
}

func (a addon) answer(ctx context.Context) error {
	for _, cluster := range answered {
		var works workv1.ManifestWorkList
		if err := a.lab.Hub.Client.List(ctx, &works, client.InNamespace(cluster)); err != nil {
			return err
		}
		for _, w := range works.Items {
			if work.Observe(&w).Answered {
				continue
			}
			w.Status = answer.Status(&w)
			if err := a.lab.Hub.Client.Status().Update(ctx, &w); err != nil {
				return err
			}
		}
	}
	return nil
}

// arguments are those of the canary's container.
func (a addon) arguments(namespace, wanted string) fact {
	return func(ctx context.Context) (string, error) {
		var d appsv1.Deployment
		if err := a.lab.Managed.Client.Get(ctx, client.ObjectKey{Namespace: namespace, Name: a.name}, &d); err != nil {
			return "", err
		}
		args := strings.Join(d.Spec.Template.Spec.Containers[0].Args, " ")
		return expect(args == wanted, fmt.Sprintf("Deployment %s/%s on %s runs with %s", d.Namespace, d.Name, lab.ClusterName, args))
	}
}
