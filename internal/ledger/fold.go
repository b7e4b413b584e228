package ledger

import (
	"bytes"
	"cmp"
	"maps"
	"slices"

	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/store"
)

// checkpointEvery is about how many entries lie between two stored copies of a timeline. A late entry
// replays the history from the checkpoint before it, not from the start.
const checkpointEvery = 64

// fold runs entries through a timeline, and collects the items that follow from them.
type fold struct {
	finding.BoundedFold
	subject     finding.Subject
	episodes    map[store.Key]*finding.Episode
	checkpoints map[store.Key]finding.Timeline
	// alerting lists the entries that have an alert, and outcomes holds the episode that each left.
	alerting []*finding.Entry
	outcomes map[finding.Position]*finding.Episode
	// before holds the stored findings and checkpoints of the same stretch.
	before map[store.Key]store.Item
	// known holds the findings among them, by id.
	known map[string]*finding.Episode
}

func newFold(subject finding.Subject, start finding.Timeline) *fold {
	f := &fold{
		BoundedFold: finding.BoundedFold{Timeline: start}, subject: subject,
		episodes: map[store.Key]*finding.Episode{}, checkpoints: map[store.Key]finding.Timeline{},
		outcomes: map[finding.Position]*finding.Episode{}, before: map[store.Key]store.Item{}, known: map[string]*finding.Episode{},
	}
	if e := cmp.Or(start.Open, start.Dismissed); e != nil {
		f.known[e.Finding.ID], f.before[findingKey(e)], f.episodes[findingKey(e)] = e, findingWrite(e).Item, e
	}
	return f
}

func (f *fold) add(step []*finding.Entry) {
	counted := f.Timeline.Entries
	altered := f.Add(step)
	if altered != nil {
		f.episodes[findingKey(altered)] = altered
	}
	for _, e := range step {
		if e.Alert() != nil {
			f.alerting, f.outcomes[e.Position] = append(f.alerting, e), altered
		}
	}
	if f.Timeline.Entries/checkpointEvery != counted/checkpointEvery {
		f.checkpoints[store.At(historyOf(f.subject), store.Join(checkpointPrefix, f.subject.Scope, string(f.Timeline.Last)))] = f.Timeline
	}
}

// episodeList holds one resource's episodes in order.
type episodeList []*finding.Episode

func listOf[K comparable](episodes map[K]*finding.Episode) episodeList {
	return slices.SortedFunc(maps.Values(episodes), func(a, b *finding.Episode) int { return cmp.Compare(a.First, b.First) })
}

// spanning gives the episode that a position falls within, or nil.
func (list episodeList) spanning(at finding.Position) *finding.Episode {
	i, found := slices.BinarySearchFunc(list, at, func(e *finding.Episode, at finding.Position) int { return cmp.Compare(e.First, at) })
	if !found {
		i--
	}
	if i < 0 || !list[i].Spans(at) {
		return nil
	}
	return list[i]
}

// announcing gives the episode for which an entry's alert is to be sent, or nil.
func (list episodeList) announcing(e *finding.Entry) *finding.Episode {
	if episode := list.spanning(e.Position); episode != nil && episode.Announces(e) {
		return episode
	}
	return nil
}

// restated lists the episodes whose messages no longer say where they stand.
func (f *fold) restated() []*finding.Episode {
	standing := func(e *finding.Episode) []byte {
		g := e.Finding
		return store.Encode(finding.Finding{
			ID: g.ID, Status: g.Status, How: g.How, Assignee: g.Assignee, Exception: g.Exception, Request: g.Request, NextApply: g.NextApply,
			Undo: g.Undo, PullRequest: g.PullRequest, Reading: g.Reading,
		})
	}
	var restated []*finding.Episode
	episodes := listOf(f.episodes)
	for _, old := range listOf(f.known) {
		now := episodes.spanning(old.First)
		if now != nil && !bytes.Equal(standing(old), standing(now)) && (len(restated) == 0 || restated[len(restated)-1] != now) {
			restated = append(restated, now)
		}
	}
	return restated
}

// writes gives what differs from the stored items, in groups that must each be atomic.
func (f *fold) writes() (groups [][]store.Write, receipt Receipt) {
	stale, gone, episodes := maps.Clone(f.before), maps.Clone(f.known), listOf(f.episodes)
	keep := func(w store.Write) {
		if !bytes.Equal(stale[w.Key].Body, w.Body) {
			groups = append(groups, []store.Write{w})
		}
		delete(stale, w.Key)
	}
	for _, episode := range episodes {
		id := episode.Finding.ID
		old := f.known[id]
		if old == nil || old.First != episode.First {
			groups = append(groups, []store.Write{store.Set(locationKey(id), location{episode.Subject, episode.First})})
		}
		keep(findingWrite(episode))
		delete(gone, id)
		if old == nil || old.End != "" && episode.End == "" {
			receipt.Opened++
		}
		if episode.End != "" && (old == nil || old.End == "") {
			receipt.Closed++
		}
	}
	for key, timeline := range f.checkpoints {
		keep(store.Set(key, timeline))
	}
	for id, episode := range gone {
		if episodes.spanning(episode.First) != nil {
			continue // superseded: its id is now an alias
		}
		receipt.Withdrawn++
		groups = append(groups, []store.Write{store.Set(store.At(historyOf(f.subject), store.Join(withdrawnPrefix, f.subject.Scope, id)), episode)})
	}
	// Removals go first, so that a finding whose start has moved is never listed twice.
	var removals [][]store.Write
	for key := range stale {
		removals = append(removals, []store.Write{store.Remove(key)})
	}
	return slices.Concat(removals, groups), receipt
}
