package controllers

import (
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"

	"github.com/berth-addon/berth/pkg/hub"
)

func TestWaitingRoomWakesEachKeyOnceWhenOCMHasFinished(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := NewWithT(t)
		var room waitingRoom
		var busy atomic.Bool
		busy.Store(true)
		woken := make(chan string, 10)
		go room.attend(t.Context(), busy.Load, func(key hub.Key, _ hub.Urgency) { woken <- key.Cluster })
		for _, cluster := range []string{"east", "west", "east"} {
			room.enter(hub.Key{Cluster: cluster})
		}

		time.Sleep(time.Minute)
		g.Expect(woken).To(BeEmpty())

		busy.Store(false)
		time.Sleep(time.Minute)
		g.Expect(woken).To(HaveLen(2))
		g.Expect([]string{<-woken, <-woken}).To(ConsistOf("east", "west"))
	})
}
