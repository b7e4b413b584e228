package digest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/driftledger/driftledger/internal/change/effect"
	"github.com/driftledger/driftledger/internal/change/origin"
	"github.com/driftledger/driftledger/internal/change/severity"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/judge"
)

// Crowded gives the digest of ten thousand changes with long and hostile names, and checks that counting them took bounded memory.
func Crowded(t *testing.T) *Digest {
	t.Helper()
	long := "<!channel> [x](http://e.example) | *b* \x1b[2J" + strings.Repeat("\x00y", 300)
	c := &computation{cfg: config.Default(), week: Week{2026, 49}, scopes: map[string]*scope{}}
	all := c.scope("")
	for n := range 10_000 {
		name := fmt.Sprint(n, long)
		change := &judge.Change{Effect: effect.Change, OutOfBand: true, Origin: origin.Origin(name), Service: name, Actor: origin.Actor{Name: name}}
		if n > 5000 && n%5 == 4 { // the busiest actor comes after the counter has filled
			change.Actor.Name = "dana"
		}
		for _, s := range c.scopesOf(fmt.Sprint(n%30, long)) {
			s.weeks[Weeks-1].add(change)
		}
		all.held.add(name)
		all.require(Action{Finding: fmt.Sprintf("%026d", n), Need: Approval, Severity: severity.Critical, Resource: name, Summary: name, Owner: name, Assignee: name})
	}
	all.weeks[Weeks-1].add(&judge.Change{
		Effect: effect.Change, Origin: origin.Pipeline, Run: origin.Run{Approval: origin.Approval{Review: origin.Approved, Unconfirmed: true}},
	})
	d := c.digests()[""]
	if kept := len(all.weeks[Weeks-1].actors.counts); kept > maxCounted || d.ByActor.Total() != 10_000 || d.ByActor.Top[0] != (Count{"dana", 1000}) {
		t.Errorf("kept %d actors, who made %d changes, led by %v", kept, d.ByActor.Total(), d.ByActor.Top[0])
	}
	return d
}
