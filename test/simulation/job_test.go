package simulation_test

import (
	"encoding/json"
	"errors"
	"flag"
	"strings"
	"time"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/guard"
	"github.com/berth-addon/berth/pkg/manifest"
)

// aggregatedGroup is served by the API that may be down.
const aggregatedGroup = "aggregated.test"

// job is the state of a cleanup Job and its process, which knows nothing but its arguments.
type job struct {
	order  *guard.Order
	giveUp time.Time
	// scanned is the cluster's version at the last scan, plus one.
	scanned int
	// permit is set between a scan that allows the delete and the delete.
	permit *permit

	verdict, failure string
	// done is true for a hook that has succeeded.
	done bool
}

type permit struct {
	// namespace and marker stand for the delete's preconditions.
	namespace *object
	marker    string
	serial    int
}

func orderOf(args []string) (order guard.Order, patience time.Duration, err error) {
	flags := flag.NewFlagSet(args[0], flag.ContinueOnError)
	flags.StringVar(&order.Namespace, "namespace", "", "")
	flags.StringVar(&order.Claim.Marker, "marker", "", "")
	flags.StringVar(&order.Claim.UID, "uid", "", "")
	flags.StringVar(&order.Job, "job", "", "")
	flags.TextVar(&order.Expires, "expires", time.Time{}, "")
	flags.DurationVar(&patience, "patience", 0, "")
	flags.Func("leftover", "", func(text string) error {
		parts := strings.SplitN(text, "/", 3)
		if len(parts) != 3 {
			return errors.New("not GROUP/KIND/NAME")
		}
		order.Leftovers = append(order.Leftovers, addon.Leftover{Group: parts[0], Kind: parts[1], Name: parts[2]})
		return nil
	})
	err = flags.Parse(args[1:])
	return order, patience, err
}

func (w *world) offerJobs() {
	for _, obj := range w.cluster.objects {
		j := &obj.job
		switch {
		case obj.id.Kind != "Job" || obj.isHook() || j.verdict != "" || j.failure != "":
		case w.now.Sub(obj.created) > time.Duration(obj.body.Spec.ActiveDeadlineSeconds)*time.Second:
			w.offer(sweeping, func() { w.failJob(obj, "DeadlineExceeded") })
		case j.permit != nil:
			w.offer(deleting, func() { w.deleteNamespace(obj) })
		case j.order == nil && w.cluster.noImage:
		case j.scanned != w.cluster.version+1 || w.now.After(j.giveUp):
			w.offer(sweeping, func() { w.scan(obj) })
		}
	}
}

func (w *world) failJob(obj *object, reason string) {
	w.log("%s fails: %s", obj.id, reason)
	obj.job.failure = reason
	w.cluster.version++
}

// jobMay consults the Job's Role in a namespace, or its ClusterRole.
func (w *world) jobMay(order *guard.Order, namespace, verb, resource, name string) bool {
	id := manifest.ID{Group: rbacv1.GroupName, Kind: "Role", Namespace: namespace, Name: order.Job}
	if namespace == "" {
		id.Kind = "ClusterRole"
	}
	binding := id
	binding.Kind += "Binding"
	return w.cluster.get(binding) != nil && w.cluster.get(id).allows(verb, resource, name)
}

func (w *world) scan(obj *object) {
	j := &obj.job
	if j.order == nil {
		container := obj.body.Spec.Template.Spec.Containers[0]
		order, patience, err := orderOf(container.Args)
		if err != nil {
			w.fail("%s has bad arguments: %v", obj.id, err)
		}
		for _, variable := range container.Env {
			if variable.Name == guard.FilledVariable {
				order.Filled = strings.Split(variable.Value, ",")
			}
		}
		j.order, j.giveUp = &order, w.now.Add(patience)
	}
	j.scanned = w.cluster.version + 1
	if !w.jobMay(j.order, "", "get", "namespaces", j.order.Namespace) {
		if w.now.After(j.giveUp) {
			w.failJob(obj, "BackoffLimitExceeded")
		}
		return
	}
	namespace := w.cluster.get(namespaceID(j.order.Namespace))
	verdict, provisional := guard.Judge(*j.order, w.survey(j.order, namespace), w.now)
	w.log("%s scans %s: %+v", obj.id, j.order.Namespace, verdict)
	switch {
	case verdict.Delete:
		w.checkPermit(j.order)
		j.permit = &permit{namespace: namespace, marker: namespace.marker, serial: w.next()}
		w.passed = moment{scanned, obj.addon, j.order.Namespace}
	case !provisional || w.now.After(j.giveUp):
		w.total["job: "+string(verdict.Reason)]++
		w.giveVerdict(obj, verdict)
	}
}

func (w *world) survey(order *guard.Order, namespace *object) guard.Survey {
	if namespace == nil {
		return guard.Survey{}
	}
	seen := guard.Survey{Exists: true, Terminating: namespace.terminating, UID: string(namespace.uid), Annotations: map[string]string{guard.MarkerAnnotation: namespace.marker}}
	for _, owner := range namespace.owners {
		seen.Owners = append(seen.Owners, string(owner))
	}
	if !w.jobMay(order, order.Namespace, "list", "*", "") {
		seen.Unreadable = []string{"every type (Forbidden)"}
		return seen
	}
	if w.cluster.apiDown {
		seen.Unreadable = []string{aggregatedGroup}
	}
	seen.Objects = []guard.Resident{
		{ID: manifest.ID{Kind: "ServiceAccount", Namespace: order.Namespace, Name: "default"}},
		{ID: manifest.ID{Kind: "ConfigMap", Namespace: order.Namespace, Name: "kube-root-ca.crt"}},
	}
	for _, obj := range w.cluster.in(order.Namespace) {
		if obj.id.Group != aggregatedGroup || !w.cluster.apiDown {
			seen.Objects = append(seen.Objects, guard.Resident{
				ID: obj.id, UID: string(obj.uid), Labels: obj.labels(),
				Dependent: len(obj.owners) > 0 || obj.parent != nil || obj.terminating,
			})
		}
	}
	return seen
}

func (w *world) deleteNamespace(obj *object) {
	j, p := &obj.job, obj.job.permit
	j.permit, j.scanned = nil, 0
	if p.namespace.terminating || p.namespace.marker != p.marker || !w.now.Before(j.order.Expires) || !w.jobMay(j.order, "", "delete", "namespaces", j.order.Namespace) {
		return
	}
	w.checkJobDeletes(obj, p)
	w.total["job: deleted"]++
	w.delete(p.namespace)
	w.giveVerdict(obj, guard.Verdict{Delete: true, Reason: guard.Empty})
}

func (w *world) giveVerdict(obj *object, verdict guard.Verdict) {
	text, err := json.Marshal(verdict)
	if err != nil {
		panic(err)
	}
	if !w.jobMay(obj.job.order, obj.id.Namespace, "patch", "jobs", obj.id.Name) {
		w.failJob(obj, "BackoffLimitExceeded")
		return
	}
	obj.job.verdict = string(text)
	w.cluster.version++
}
