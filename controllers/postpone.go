package controllers

import (
	"context"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/berth-addon/berth/pkg/hub"
)

// waitingRoom holds the keys whose status gives way to OCM's pass over the addons. If each looked again every few
// seconds, the cost would grow with the square of the fleet, since the pass too lasts longer on a larger one.
type waitingRoom struct {
	mu   sync.Mutex
	keys sets.Set[hub.Key]
}

func (w *waitingRoom) enter(key hub.Key) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.keys == nil {
		w.keys = sets.New[hub.Key]()
	}
	w.keys.Insert(key)
}

// attend wakes those that wait whenever OCM is not busy, until the context ends.
func (w *waitingRoom) attend(ctx context.Context, busy func() bool, wake hub.Wake) {
	wait.UntilWithContext(ctx, func(context.Context) {
		if !busy() {
			for key := range w.empty() {
				wake(key, hub.Background)
			}
		}
	}, time.Second)
}

func (w *waitingRoom) empty() sets.Set[hub.Key] {
	w.mu.Lock()
	defer w.mu.Unlock()
	keys := w.keys
	w.keys = nil
	return keys
}
