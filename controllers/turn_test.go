package controllers

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/berth-addon/berth/internal/execute"
	"github.com/berth-addon/berth/pkg/work"
)

type writeCounter struct {
	execute.Hub
	writes int
}

func (c *writeCounter) Apply(context.Context, work.Write) error {
	c.writes++
	return nil
}

var _ = It("A slow pass holds up no other on its cluster, and does not write over what that wrote", func(ctx context.Context) {
	var all turns
	hub := &writeCounter{}
	slow, elsewhere, reading := all.begin("north", hub), all.begin("south", hub), all.begin("north", hub)
	quick := all.begin("north", hub)
	reading.end()
	Expect(quick.Apply(ctx, work.Write{})).To(Succeed())
	Expect(quick.Apply(ctx, work.Write{})).To(Succeed())
	quick.end()

	Expect(slow.Apply(ctx, work.Write{})).To(MatchError(execute.ErrStale))
	slow.end()
	Expect(hub.writes).To(Equal(2))
	Expect(elsewhere.Apply(ctx, work.Write{})).To(Succeed())
	Expect(all.begin("north", hub).Apply(ctx, work.Write{})).To(Succeed())
})
