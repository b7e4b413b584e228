package judge_test

import (
	"testing"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/driftledger/driftledger/internal/catalog"
	"github.com/driftledger/driftledger/internal/change/effect"
	"github.com/driftledger/driftledger/internal/change/origin"
	"github.com/driftledger/driftledger/internal/change/ownership"
	"github.com/driftledger/driftledger/internal/change/target"
	"github.com/driftledger/driftledger/internal/change/tenure"
	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/judge"
)

// emptyLedger knows nothing.
type emptyLedger struct{}

func (emptyLedger) Session(string) (origin.Session, bool)                        { return origin.Session{}, false }
func (emptyLedger) Tenures(ownership.Key) *tenure.List                           { return nil }
func (emptyLedger) State(string) (judge.State, bool)                             { return judge.State{}, false }
func (emptyLedger) Sightings(target.Ref, judge.Sort, time.Time) []judge.Sighting { return nil }

func TestEveryWriteInTheCatalogIsJudged(t *testing.T) {
	now := time.Date(2026, 12, 1, 9, 0, 0, 0, time.UTC)
	j := judge.Judge{Config: &config.Config{}, Facts: emptyLedger{}, Now: now}
	requests := map[string]bool{`null`: false, `{"name":"x","id":"x","items":[[null,7,{}]],"":{"":""}}`: true}
	writes := 0
	for call := range catalog.All() {
		if call.Class != catalog.Change {
			continue
		}
		writes++
		for request, names := range requests {
			got := j.Of(judge.Observe(&cloudtrail.Record{
				ID: "e", Time: now, Source: call.Prefix + ".amazonaws.com", Name: call.Name,
				Region: "eu-west-1", Recipient: "111111111111", Request: jsontext.Value(request),
			})).Change
			if got.Effect != effect.Change || got.Action == "" || got.Summary == "" || len(got.Resources) == 0 || names && got.Unresolved {
				t.Errorf("%s:%s with the request %s is judged %+v", call.Prefix, call.Name, request, got)
			}
		}
	}
	if writes < 9000 {
		t.Errorf("the catalog has only %d changes", writes)
	}
}
