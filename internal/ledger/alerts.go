package ledger

import (
	"bytes"
	"cmp"

	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/outbox"
	"github.com/driftledger/driftledger/internal/store"
)

// alertNews gives what the sinks must be told of each entry: its alert if that is new or altered, and the
// withdrawal of one that no longer stands. An alert stands while its entry is in a finding, which a late
// entry can alter for another.
func (f *fold) alertNews(arrivals []arrival) map[finding.Position][]*finding.Alert {
	news, was, now := map[finding.Position][]*finding.Alert{}, listOf(f.known), listOf(f.episodes)
	compare := func(e *finding.Entry, old *finding.Alert) {
		var alert *finding.Alert
		episode := now.announcing(e)
		if episode != nil {
			alert = e.Alert()
		}
		if old != nil && (alert == nil || !outbox.Replaces(alert, old)) {
			withdrawn := *old
			withdrawn.Withdrawn = true
			news[e.Position] = append(news[e.Position], &withdrawn)
		}
		if alert != nil && !sameAlert(alert, old) {
			news[e.Position] = append(news[e.Position], cmp.Or(f.outcomes[e.Position], episode).Held(alert))
		}
	}
	arrived := make(map[finding.Position]bool, len(arrivals))
	for _, a := range arrivals {
		arrived[a.Position] = true
		compare(&a.Entry, a.earlierAlert(was, now))
	}
	for _, e := range f.alerting {
		switch {
		case arrived[e.Position]:
		case was.announcing(e) != nil:
			compare(e, e.Alert())
		default:
			compare(e, nil)
		}
	}
	return news
}

// earlierAlert gives the alert that the sinks may have had for an arrival, or nil. was and now are the episodes before the fold and after.
func (a arrival) earlierAlert(was, now episodeList) *finding.Alert {
	if a.replaces == nil || a.Alert() == nil || was.announcing(&a.Entry) != nil {
		return a.replaces
	}
	// An alert that was in no finding was never sent, so it is news even if the amendment leaves it as it was.
	_, planned := a.Event.(*finding.PlanDriftEvent)
	overwritten := now.announcing(&a.Entry) != nil && outbox.Replaces(a.Alert(), a.replaces)
	if planned || overwritten {
		return nil
	}
	return a.replaces
}

// sameAlert reports whether two alerts, either of which may be nil, say the same.
func sameAlert(a, b *finding.Alert) bool {
	return a == b || a != nil && b != nil && bytes.Equal(store.Encode(a), store.Encode(b))
}

// released lists the entries whose alerts were held for an exception that, by a late fact, never covered them.
func (f *fold) released() (entries []*finding.Entry) {
	was, now := listOf(f.known), listOf(f.episodes)
	for _, e := range f.alerting {
		holds := func(episode *finding.Episode) bool { return episode != nil && episode.Held(e.Alert()) != e.Alert() }
		if episode := now.announcing(e); episode != nil && holds(was.announcing(e)) && !holds(episode) && !holds(f.outcomes[e.Position]) {
			entries = append(entries, e)
		}
	}
	return entries
}

// release gives the writes that end every sink's hold on an alert.
func (l *Ledger) release(a *finding.Alert) (writes []store.Write) {
	for _, sink := range l.Sinks {
		writes = append(writes, sink.Release(a))
	}
	return writes
}
