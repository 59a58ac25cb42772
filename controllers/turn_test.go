package controllers

import (
	"context"
	"testing"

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

func TestSlowPassHoldsUpNoOtherAndDoesNotWriteOverIt(t *testing.T) {
	g, ctx := NewWithT(t), t.Context()
	var all turns
	hub := &writeCounter{}
	slow, elsewhere, reading := all.begin("north", hub), all.begin("south", hub), all.begin("north", hub)
	quick := all.begin("north", hub)
	reading.end()
	g.Expect(quick.Apply(ctx, work.Write{})).To(Succeed())
	g.Expect(quick.Apply(ctx, work.Write{})).To(Succeed())
	quick.end()

	g.Expect(slow.Apply(ctx, work.Write{})).To(MatchError(execute.ErrStale))
	slow.end()
	g.Expect(hub.writes).To(Equal(2))
	g.Expect(elsewhere.Apply(ctx, work.Write{})).To(Succeed())
	g.Expect(all.begin("north", hub).Apply(ctx, work.Write{})).To(Succeed())
}
