package plan

import (
	"fmt"
	"slices"

	"github.com/berth-addon/berth/internal/look"
	"github.com/berth-addon/berth/internal/stored"
	"github.com/berth-addon/berth/pkg/manifest"
	"github.com/berth-addon/berth/pkg/work"
)

// adoption is what a change takes over from someone else.
type adoption struct {
	objects []manifest.ID
	// release names the Helm release among them. running is true when they are an installation, whose install hooks have run.
	release string
	running bool
}

func (q inquiry) adoption(items []work.Item) (a adoption) {
	if q.lookWork() == nil || !q.consents(AdoptAnnotation) {
		return a
	}
	for _, item := range items {
		if c := q.clear(item); item.Role != work.Hook && c.verdict == look.Adopt {
			if a.objects = append(a.objects, item.ID); c.owner.Release != "" && item.Role != work.CRDs {
				a.release = c.owner.Release
			}
			a.running = a.running || a.release != "" || item.ID.Group == "apps"
		}
	}
	return a
}

// noted returns the progress of a change that adopts the objects.
func (a adoption) noted(progress stored.Progress) stored.Progress {
	if a.release != "" {
		progress.HelmRelease = a.release
	}
	for _, id := range a.objects {
		if !slices.Contains(progress.Adopted, id) {
			progress.Adopted = append(slices.Clip(progress.Adopted), id)
		}
	}
	return progress
}

// adoptionEvents tell of the objects that the next state is the first to name.
func (in installation) adoptionEvents() []Event {
	count := len(in.next.Progress.Adopted) - len(in.was.Progress.Adopted)
	if count <= 0 {
		return nil
	}
	text := fmt.Sprintf("Adopted %s", in.next.Progress.Adopted[len(in.was.Progress.Adopted)])
	if count > 1 {
		text += fmt.Sprintf(" and %d more", count-1)
	}
	for _, notice := range in.retireHelm() {
		text += ". " + notice
	}
	return []Event{{Reason: Adopted, Message: sentence(text)}}
}

// retireHelm stands for as long as the consent does, since the hub cannot see Helm's record.
func (in installation) retireHelm() []string {
	release := in.next.Progress.HelmRelease
	if release == "" || !in.consents(AdoptAnnotation) {
		return nil
	}
	return []string{fmt.Sprintf("The Helm release %[1]s is adopted, and helm uninstall would delete its objects. To retire Helm's record, run on the managed cluster: "+
		"`kubectl delete secret -n %[2]s -l owner=helm,name=%[1]s`. Then remove the annotation %[3]s.", release, in.next.Namespace, AdoptAnnotation)}
}
