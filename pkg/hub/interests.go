package hub

import (
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/berth-addon/berth/pkg/addon"
)

// topic is an object, or without a name all of a kind, that a pass has read because its definition or its config says so.
type topic struct {
	kind, namespace, name string
}

// interests remembers what each key's last pass read, so that a change wakes only those that depend on it.
// A pass must note a topic before it reads it, or a change in between would wake nobody.
type interests struct {
	mu      sync.Mutex
	byKey   map[Key]*interest
	byTopic map[topic]sets.Set[Key]
}

type interest struct {
	addon  *addon.Addon
	topics []topic
}

// begin forgets the key's last pass. With an addon, it starts to remember the next.
func (i *interests) begin(key Key, a *addon.Addon) {
	i.mu.Lock()
	defer i.mu.Unlock()
	if i.byKey == nil {
		i.byKey, i.byTopic = map[Key]*interest{}, map[topic]sets.Set[Key]{}
	}
	if last := i.byKey[key]; last != nil {
		for _, t := range last.topics {
			if i.byTopic[t].Delete(key).Len() == 0 {
				delete(i.byTopic, t)
			}
		}
	}
	if delete(i.byKey, key); a != nil {
		i.byKey[key] = &interest{addon: a}
	}
}

func (i *interests) note(key Key, topics ...topic) {
	i.mu.Lock()
	defer i.mu.Unlock()
	for _, t := range topics {
		if i.byTopic[t] == nil {
			i.byTopic[t] = sets.New[Key]()
		}
		i.byTopic[t].Insert(key)
	}
	i.byKey[key].topics = slices.Concat(i.byKey[key].topics, topics)
}

// addonOf returns nil for a key that no pass has read anything for.
func (i *interests) addonOf(key Key) *addon.Addon {
	i.mu.Lock()
	defer i.mu.Unlock()
	if last := i.byKey[key]; last != nil {
		return last.addon
	}
	return nil
}

func (i *interests) keysOf(t topic) []Key {
	i.mu.Lock()
	defer i.mu.Unlock()
	return i.byTopic[t].UnsortedList()
}
