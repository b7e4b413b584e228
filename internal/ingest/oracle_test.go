package ingest_test

import (
	"bytes"
	"cmp"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/driftledger/driftledger/internal/adapter/statesource"
	"github.com/driftledger/driftledger/internal/change/tenure"
	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/outbox"
	"github.com/driftledger/driftledger/internal/store"
	"github.com/driftledger/driftledger/internal/terraform/plan"
	"github.com/driftledger/driftledger/internal/testkit/account"
	"github.com/driftledger/driftledger/internal/testkit/storetest"
	"github.com/driftledger/driftledger/internal/testkit/story"
)

const usualHistories = 100

var (
	oracleHistories = flag.Uint64("oracle.histories", usualHistories, "how many histories the oracle plays")
	oracleFrom      = flag.Uint64("oracle.from", 0, "the seed of the first history")
	oracleSeed      = flag.Int64("oracle.seed", -1, "judge only the history with this seed")
	oracleShown     = flag.Int("oracle.show", 3, "how many failing histories to print")
	oracleDynamo    = flag.Bool("oracle.dynamo", true, "play on the DynamoDB store too, which takes most of the time")
)

const oracleConfiguration = `
pipelines: [{name: infra, roles: ["arn:aws:iam::*:role/infra-apply"]}]
owners: [{name: platform, slack: "#platform"}, {name: payments, slack: "#payments"}]
default_owner: platform
states:
  - {name: main, source: main.tfstate, owner: platform, pipeline: infra, account: "111111111111", region: eu-west-1}
  - {name: split, source: split.tfstate, owner: payments, pipeline: infra, account: "111111111111", region: eu-west-1}
`

// The ways in which an account's facts are delivered.
const (
	runInOrder  = "SQLite, in order"
	runShuffled = "SQLite, shuffled"
	runLate     = "SQLite, late start"
	runDynamo   = "DynamoDB, shuffled"
)

// rareHistories are played with the first hundred, on SQLite only, since each needs a rule that those do not.
var rareHistories = map[uint64]string{
	30462: "a plan to make what a refresh took out of the state",
	31692: "a plan to make a part that was removed",
	33768: "drift that a refresh took in, at a new address",
	40557: "a part that only a refresh put in the state",
	40579: "a plan to destroy a part, after a close by hand",
	43109: "a part that moves with its whole to another state",
	46139: "a deleted group that is made again at a new address",
	46313: "a part that the code has gained and no apply has made",
	48007: "a part that is gone from both AWS and the code",
	48552: "a repaired setting that drifts again after a close by hand",
	49702: "a part in the first version of a state that its whole moves to",
	51612: "putting back a value that the code has since left",
	56375: "drift that a refresh took in, and only a plan shows the code to have adopted",
	58453: "the same, undone while a finding is open for another setting",
	58597: "a group that is made again, and later moves to a new state",
}

// oracleAccounts gives the seeds of the accounts to play.
func oracleAccounts() (seeds []uint64) {
	if *oracleSeed >= 0 {
		return []uint64{uint64(*oracleSeed) / account.Size}
	}
	for seed := *oracleFrom / account.Size; seed*account.Size < *oracleFrom+*oracleHistories; seed++ {
		seeds = append(seeds, seed)
	}
	if *oracleFrom == 0 && *oracleHistories == usualHistories { // the figures of any other range are of that range alone
		for _, history := range slices.Sorted(maps.Keys(rareHistories)) {
			seeds = append(seeds, history/account.Size)
		}
	}
	return seeds
}

// TestOracle holds the findings to the truth of simulated accounts. Package account gives the method.
func TestOracle(t *testing.T) {
	cloud := storetest.Cloud(t)
	o := &oracle{t: t, scores: map[string]*account.Score{runInOrder: {}, runShuffled: {}, runLate: {}, runDynamo: {}}, differing: map[string]int{}}
	for _, seed := range oracleAccounts() {
		t.Run(fmt.Sprint("account ", seed), func(t *testing.T) {
			p := &player{t: t, folder: t.TempDir(), versions: map[string]tenure.Version{}}
			a := account.Simulate(seed, account.Start{})
			inOrder := p.play(inMemory(t), a, a.InOrder())
			shuffled := p.play(inMemory(t), a, a.Shuffled())
			o.judge(runInOrder, a, inOrder, nil)
			o.judge(runShuffled, a, shuffled, inOrder)
			if *oracleDynamo && (*oracleSeed >= 0 || seed*account.Size < *oracleFrom+*oracleHistories) {
				o.judge(runDynamo, a, p.play(storetest.Dynamo(t, cloud), a, a.Shuffled()), shuffled)
			}
			if start, ok := a.LateStart(); ok {
				late := account.Simulate(seed, start)
				o.judge(runLate, late, p.play(inMemory(t), late, late.Shuffled()), nil)
			}
		})
	}
	for _, run := range []string{runInOrder, runShuffled, runDynamo, runLate} {
		t.Logf("figures: %s: %s", run, o.scores[run])
	}
	t.Logf("figures: the findings of %d histories differ by order, and of %d by store", o.differing[runShuffled], o.differing[runDynamo])
	if *oracleSeed < 0 && o.scores[runInOrder].Closed == 0 {
		t.Error("no finding was closed, so no close was judged")
	}
}

type findingsByHistory map[*account.History][]account.Finding

// oracle keeps the figures of each run, and reports the histories that fail.
type oracle struct {
	t         *testing.T
	scores    map[string]*account.Score
	differing map[string]int
	printed   []uint64
}

// judge scores one run's findings, which must be the same as another run's if those are given.
func (o *oracle) judge(run string, a *account.Account, got, same findingsByHistory) {
	for _, h := range a.Histories {
		if *oracleSeed >= 0 && h.Seed != uint64(*oracleSeed) {
			continue
		}
		faults := o.scores[run].Judge(h, got[h])
		if same != nil && !reflect.DeepEqual(got[h], same[h]) {
			o.differing[run]++
			faults = append(faults, "the same facts also gave:\n"+findingLines(same[h]))
		}
		if len(faults) == 0 {
			continue
		}
		o.t.Fail()
		if *oracleSeed >= 0 || len(o.printed) < *oracleShown && !slices.Contains(o.printed, h.Seed) {
			o.printed = append(o.printed, h.Seed)
			o.t.Logf("-oracle.seed=%d (%s)\n%s\nfindings:\n%s\n%s", h.Seed, run, h, findingLines(got[h]), strings.Join(faults, "\n"))
		}
	}
}

func findingLines(findings []account.Finding) string {
	lines := make([]string, len(findings))
	for i, f := range findings {
		lines[i] = "  " + f.String()
	}
	return strings.Join(lines, "\n")
}

// player delivers one account's facts to ledgers, through the product's own readers.
type player struct {
	t        *testing.T
	folder   string
	versions map[string]tenure.Version // by state and time
}

func (p *player) play(store store.Store, a *account.Account, deliveries []account.Delivery) findingsByHistory {
	s := story.New(p.t, store)
	s.Configure(oracleConfiguration)
	var refused []*account.Plan
	for _, d := range deliveries {
		s.Clock = d.Clock
		var records []*cloudtrail.Record
		for i, f := range d.Facts {
			switch {
			case f.Call != nil:
				records = append(records, recordOfCall(f.Time, f.Call))
				if i+1 == len(d.Facts) || d.Facts[i+1].Call == nil {
					s.Play(records...)
					records = nil
				}
			case f.Version != nil:
				_, err := s.Index(p.t.Context(), p.load(s, f.Time, f.Version))
				p.check(err)
				refused = slices.DeleteFunc(refused, func(plan *account.Plan) bool { return offerPlan(p.t, s, plan) == nil })
			case f.Plan != nil:
				if err := offerPlan(p.t, s, f.Plan); err != nil {
					refused = append(refused, f.Plan)
				}
			default:
				p.decide(s, a, f.Decision)
			}
		}
	}
	s.Clock = a.End
	for _, plan := range refused {
		p.check(offerPlan(p.t, s, plan))
	}
	wantAllAlerted(p.t, s)
	return p.findings(s, a)
}

func recordOfCall(at time.Time, c *account.Call) *cloudtrail.Record {
	by := story.Console("dana@example.com")
	if c.ByPipeline {
		by = story.Pipeline("infra-apply", "ASIAPIPELINE")
	}
	r := by.Call(at, c.Service, c.Name, c.Request, c.Response)
	r.ID, r.Region, r.ErrorCode = c.ID, c.Region, c.Error
	return r
}

// load writes a state version and its code to disk, and reads them back.
func (p *player) load(s *story.Stage, at time.Time, v *account.Version) tenure.Version {
	key := v.State + at.String()
	if loaded, ok := p.versions[key]; ok {
		return loaded
	}
	source := tenure.Source{Location: filepath.Join(p.folder, v.State+".tfstate")}
	for _, entry := range s.Config.States {
		if entry.Name == v.State {
			source.State = entry
		}
	}
	source.Code = filepath.Join(p.folder, v.State)
	p.check(errors.Join(
		os.MkdirAll(source.Code, 0o700),
		os.WriteFile(filepath.Join(source.Code, "main.tf"), v.Code, 0o600),
		os.WriteFile(filepath.Join(source.Code, "terraform.tfvars"), v.Variables, 0o600),
		os.WriteFile(source.Location, v.JSON, 0o600),
		os.Chtimes(source.Location, at, at),
	))
	loaded, err := statesource.Loader{}.Load(p.t.Context(), source, "")
	p.check(err)
	p.versions[key] = loaded
	return loaded
}

func offerPlan(t *testing.T, s *story.Stage, file *account.Plan) error {
	p, err := plan.Read(bytes.NewReader(file.JSON), file.State, time.Time{})
	if errors.Is(err, plan.RefreshOnly) { // every resource of the state is gone
		return nil
	}
	if err == nil {
		_, err = s.Plan(t.Context(), p, s.Now())
	}
	return err
}

func (p *player) decide(s *story.Stage, a *account.Account, d *account.Decision) {
	decision := finding.Decision{Verb: finding.Acknowledge, By: "lee@example.com", Reason: "agreed with the owner", Via: "cli"}
	if d.Close {
		decision.Verb = finding.Close
	}
	for _, f := range p.findings(s, a)[d.History] {
		if f.ClosedAt.IsZero() {
			_, _, err := s.Ledger.Decide(p.t.Context(), f.ID, decision, func(_, _ string) bool { return true })
			p.check(err)
		}
	}
}

func (p *player) findings(s *story.Stage, a *account.Account) findingsByHistory {
	wantRederived(p.t, s.Ledger)
	all := s.Findings()
	slices.SortFunc(all, func(x, y *finding.Finding) int {
		return cmp.Or(x.OpenedAt.Compare(y.OpenedAt), cmp.Compare(x.ID, y.ID))
	})
	found := findingsByHistory{}
	for _, f := range all {
		i := slices.IndexFunc(a.Histories, func(h *account.History) bool { return h.Owns(f.Resource.Address, f.Resource.ID, f.Resource.ARN) })
		if i < 0 {
			p.t.Fatalf("finding %s (%s) is of no resource in the account: %+v", f.ID, f.Summary, f.Resource)
		}
		judged := account.Finding{
			ID: f.ID, Status: string(f.Status), How: string(f.How), Address: f.Resource.Address, NextApply: string(f.NextApply),
			OpenedAt: f.OpenedAt.UTC(), ByHand: f.How == finding.Manual, EventIDs: append([]string{}, f.EventIDs...),
		}
		if f.Status == finding.Reconciled {
			judged.ClosedAt = f.ClosedAt.UTC()
		}
		found[a.Histories[i]] = append(found[a.Histories[i]], judged)
	}
	return found
}

func (p *player) check(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
}

// wantAllAlerted expects a queued alert for each change in a finding, and none that stands without one.
func wantAllAlerted(t *testing.T, s *story.Stage) {
	t.Helper()
	box, alerted := s.Ledger.Outbox(outbox.Slack), map[string][]string{}
	conversations, err := box.Waiting(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range conversations {
		unsent, err := box.Unsent(t.Context(), c)
		if err != nil {
			t.Fatal(err)
		}
		for _, a := range unsent {
			if a.Withdrawn {
				continue
			}
			f, err := s.Ledger.FindingOf(t.Context(), a.Alert)
			if err != nil {
				t.Fatalf("the alert of %s to %s: %v", a.Summary, a.Resource.ID, err)
			}
			alerted[f.ID] = append(alerted[f.ID], a.EventID)
		}
	}
	for _, f := range s.Findings() {
		unalerted := func(id string) bool { return !slices.Contains(alerted[f.ID], id) }
		// A repair that is made while the finding is closed by hand needs no alert, and is listed if it opens again.
		reopened := slices.ContainsFunc(f.PastStatuses, func(s finding.StatusSpan) bool { return s.Status == finding.Reconciled })
		if len(alerted[f.ID]) == 0 || !reopened && slices.ContainsFunc(f.EventIDs, unalerted) {
			t.Errorf("the finding of %s has the events %q, and alerts for %q", f.Resource.ID, f.EventIDs, alerted[f.ID])
		}
	}
}

// wantRederived expects each stored finding to be what its history gives. If one were not, an audit would raise a false alarm.
func wantRederived(t *testing.T, l *ledger.Ledger) {
	t.Helper()
	for e, err := range l.Episodes(t.Context()) {
		if err != nil {
			t.Fatal(err)
		}
		found, err := l.Rederive(t.Context(), e.Subject, e.First)
		if stored, derived := store.Encode(e), store.Encode(found.Derived[e.Finding.ID]); err != nil || !bytes.Equal(stored, derived) {
			t.Errorf("the ledger has\n%s\nand its history gives\n%s (%v)", stored, derived, err)
		}
	}
}
