package story

import (
	"iter"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/driftledger/driftledger/internal/change/ownership"
	"github.com/driftledger/driftledger/internal/change/tenure"
	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/ingest"
	"github.com/driftledger/driftledger/internal/judge"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/store"
	"github.com/driftledger/driftledger/internal/terraform/state"
)

// Configuration is what a Stage starts with: two pipelines, each with a state and an owner.
const Configuration = `
pipelines:
  - {name: infra, roles: ["arn:aws:iam::*:role/infra-apply"], assumed_by: ["repo:acme/infra:*"]}
  - {name: apps, roles: ["arn:aws:iam::*:role/apps-apply"]}
owners:
  - {name: platform, slack: "#platform", tags: {team: platform}}
  - {name: payments, slack: "#payments", tags: {team: payments}}
  - {name: ops, slack: "#ops"}
default_owner: ops
states:
  - {name: network, source: network.tfstate, owner: platform, pipeline: infra, account: "111111111111", region: eu-west-1}
  - {name: shop, source: shop.tfstate, owner: payments, pipeline: apps, account: "111111111111", region: eu-west-1}
`

// Stage is a ledger with a configuration and a clock that the test sets. Its methods fail the test on an error.
type Stage struct {
	*ingest.Ingester
	Clock time.Time
	t     testing.TB
}

// New sets a stage on an empty store, with the clock a week after At(0).
func New(t testing.TB, store store.Store) *Stage {
	s := &Stage{t: t, Clock: At(7 * 24 * 60)}
	now := func() time.Time { return s.Clock }
	s.Ingester = &ingest.Ingester{Ledger: ledger.New(store, now), Now: now}
	s.Configure(Configuration)
	return s
}

// Configure replaces the configuration.
func (s *Stage) Configure(yaml string) {
	s.t.Helper()
	cfg, err := config.Parse("driftledger.yaml", []byte(yaml))
	s.check(err)
	s.Config = cfg
}

// Play records a batch.
func (s *Stage) Play(records ...*cloudtrail.Record) ingest.Tally {
	s.t.Helper()
	tally, err := s.Record(s.t.Context(), records)
	s.check(err)
	return tally
}

// CatchUp does the work that is due, as the end of a scan and the scheduled job do.
func (s *Stage) CatchUp() {
	s.t.Helper()
	_, err := s.Resume(s.t.Context())
	s.check(err)
}

// Version builds a version of a configured state.
func (s *Stage) Version(name string, at time.Time, instances ...Instance) tenure.Version {
	s.t.Helper()
	state, err := state.Read(strings.NewReader(StateFile(at.Unix(), instances...)))
	s.check(err)
	entry := s.Config.States[slices.IndexFunc(s.Config.States, func(c config.State) bool { return c.Name == name })]
	return tenure.Version{
		Source: tenure.Source{State: entry, Location: entry.Source}, Time: at, Serial: state.Serial,
		Claims: ownership.Claims(state, ownership.Scope{Account: entry.Account, Region: entry.Region}),
	}
}

// Save indexes a version of a configured state.
func (s *Stage) Save(name string, at time.Time, instances ...Instance) ingest.Tally {
	s.t.Helper()
	tally, err := s.Index(s.t.Context(), s.Version(name, at, instances...))
	s.check(err)
	return tally
}

// Changes lists the changes that a filter takes.
func (s *Stage) Changes(f ledger.Filter) []*judge.Change {
	s.t.Helper()
	return collect(s, s.Ledger.Changes(s.t.Context(), f))
}

// Findings lists every finding.
func (s *Stage) Findings() []*finding.Finding {
	s.t.Helper()
	return collect(s, s.Ledger.Findings(s.t.Context(), ledger.FindingFilter{}))
}

func collect[T any](s *Stage, seq iter.Seq2[T, error]) []T {
	s.t.Helper()
	var all []T
	for value, err := range seq {
		s.check(err)
		all = append(all, value)
	}
	return all
}

func (s *Stage) check(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}
