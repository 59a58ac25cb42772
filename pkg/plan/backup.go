package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/berth-addon/berth/internal/stored"
	"github.com/berth-addon/berth/pkg/work"
)

// An object's annotations may hold 256 KiB. Those of an agent work share that with the generated values.
const (
	inlineBackup = 96 << 10
	backupPiece  = 240 << 10
)

// packHeld returns the objects in the works. It leaves out CRDs, which never go back, and what another work holds now.
func (in installation) packHeld() string {
	var held []stored.Manifest
	for seen, entry := range in.entries(work.Agent, work.Optional, work.Resources) {
		known := slices.ContainsFunc(held, func(m stored.Manifest) bool { return m.ID == entry.ID })
		guarded := seen.Inherited() && entry.ID.GroupKind() == work.NamespaceKind
		if !known && !guarded && entry.Body() != "" && entry.ID != work.PlaceholderID && !slices.Contains(in.was.Progress.Left, entry.ID) {
			held = append(held, seen.Held(entry).Retaining().Store())
		}
	}
	return stored.PackManifests(held)
}

// storedBackup returns the packed objects of the last healthy state, or "" if the hub does not have them whole.
func (in installation) storedBackup() string {
	digest := in.next.Progress.Backup
	if digest == "" {
		return ""
	}
	packed := in.leader().Annotations[stored.BackupKey]
	if packed == "" {
		packed = in.joinedPieces()
	}
	if hash(packed) != digest {
		return ""
	}
	return packed
}

// joinedPieces returns what the backup works hold, up to the first that is missing.
func (s Snapshot) joinedPieces() string {
	var pieces strings.Builder
	for n := 0; s.work(s.pieceName(n)) != nil; n++ {
		pieces.WriteString(s.work(s.pieceName(n)).Annotations[stored.BackupKey])
	}
	return pieces.String()
}

func (s Snapshot) pieceName(n int) string {
	return work.Name(s.Addon.Name, work.Backup, fmt.Sprint(n))
}

// storeBackup writes a backup that is too large for the agent works. It must come before they are overwritten.
func (in installation) storeBackup() (o outcome) {
	for n, piece := range in.pieces() {
		desired := in.desired(in.pieceName(n), work.Backup, []work.Item{work.Placeholder(work.Backup, "")})
		desired.Annotations[stored.BackupKey] = piece
		o = o.and(writing(desired, in.work(desired.Name)))
	}
	return o
}

// dropBackup removes the pieces once the agent works no longer refer to them.
func (in installation) dropBackup() outcome {
	var needed []string
	for n := range in.pieces() {
		needed = append(needed, in.pieceName(n))
	}
	return removing(slices.DeleteFunc(living(in.own(work.Backup)), func(seen *work.Seen) bool { return slices.Contains(needed, seen.Name) })...)
}

func (in installation) pieces() (pieces []string) {
	for rest := in.backup; len(in.backup) > inlineBackup && rest != ""; rest = rest[min(len(rest), backupPiece):] {
		pieces = append(pieces, rest[:min(len(rest), backupPiece)])
	}
	return pieces
}

// lastHealthy returns the objects to go back to. If the backup is damaged, they are those in the works.
func (in installation) lastHealthy() (items []work.Item) {
	manifests, err := stored.UnpackManifests(in.backup)
	if err != nil {
		return in.held()
	}
	for _, m := range manifests {
		item := work.Restore(m)
		switch seen, entry := in.find(item.ID); {
		case !work.RunsToCompletion(item.ID) || item.ID.Kind == "Pod":
			if entry.Orphaned {
				// The release that failed asked to keep it, and the work agent has let go of it.
				item = item.Orphaning()
			}
		case entry.Completed():
			item = seen.Held(entry)
		default:
			// The Job has run once, and going back does not run it again.
			continue
		}
		items = append(items, item)
	}
	return items
}
