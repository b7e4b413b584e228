package ledger

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strconv"
	"time"

	"github.com/driftledger/driftledger/internal/change/effect"
	"github.com/driftledger/driftledger/internal/change/origin"
	"github.com/driftledger/driftledger/internal/change/target"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/store"
)

// A brief is the little of a revision that is needed to count it. Each batch of revisions lists its briefs
// under the hours of their events, so counting a period reads a few lists and not every change. A list is
// written once, and a reader takes each change's last brief. Unlike a running total, that stays right
// when a batch is repeated, a change comes late or one is amended.

const (
	briefShards   = 8
	briefsPerList = 100 // which keeps a list within one item
)

// A briefList holds once what its briefs have in common.
type briefList struct {
	Briefs  []brief       `json:"briefs"`
	Callers []briefCaller `json:"callers"`
	Calls   []briefCall   `json:"calls"`
}

type brief struct {
	Change    string `json:"key"`
	Amendment int64  `json:"amendment,omitzero"` // 0 for a first revision
	UnixMilli int64  `json:"at"`
	// Caller and Call are places in the list's Callers and Calls.
	Caller int `json:"by,omitzero"`
	Call   int `json:"call,omitzero"`
}

type briefCaller struct {
	Actor     string        `json:"actor,omitempty"`
	Origin    origin.Origin `json:"origin"`
	OutOfBand bool          `json:"out_of_band,omitzero"`
	Pipeline  string        `json:"pipeline,omitempty"`
	Run       origin.Run    `json:"run,omitzero"`
}

type briefCall struct {
	Service string        `json:"service"`
	Effect  effect.Effect `json:"effect"`
	Action  target.Action `json:"action,omitempty"`
	Owners  []briefOwner  `json:"owners"`
}

type briefOwner struct {
	Name  string       `json:"name,omitempty"`
	Basis config.Basis `json:"by,omitempty"`
}

func briefPartition(shard int) string { return store.Join("briefs", strconv.Itoa(shard)) }

const hourLayout = "20060102T15"

func hourOf(t time.Time) string { return t.UTC().Format(hourLayout) }

// briefsOf lists the new revisions among the drafts of some updates. An amendment that moves a change to
// another hour is listed in the former one too, where it replaces the earlier brief.
func briefsOf(drafts []draft, updates []Update) []store.Write {
	byHour := map[string][]*Revision{}
	for i, d := range drafts {
		if d.outcome == Repeated {
			continue
		}
		hour := hourOf(d.revision.Change.Time)
		byHour[hour] = append(byHour[hour], d.revision)
		if last := updates[i].Previous; last != nil && hourOf(last.Change.Time) != hour {
			former := hourOf(last.Change.Time)
			byHour[former] = append(byHour[former], d.revision)
		}
	}
	var writes []store.Write
	for hour, revisions := range byHour {
		for some := range slices.Chunk(revisions, briefsPerList) {
			body := store.Encode(newBriefList(some))
			sum := sha256.Sum256(body)
			key := store.At(briefPartition(int(sum[0])%briefShards), store.Join(hour, hex.EncodeToString(sum[1:11])))
			writes = append(writes, store.Write{Item: store.Item{Key: key, Version: 1, Body: body}})
		}
	}
	return writes
}

func newBriefList(revisions []*Revision) *briefList {
	list := &briefList{}
	for _, r := range revisions {
		c := &r.Change
		caller, call := briefCaller{c.Actor.Name, c.Origin, c.OutOfBand, c.Pipeline, c.Run}, briefCall{c.Service, c.Effect, c.Action, nil}
		for _, t := range c.Resources {
			if owner := (briefOwner{t.Owner, t.OwnedBy}); !slices.Contains(call.Owners, owner) {
				call.Owners = append(call.Owners, owner)
			}
		}
		list.Briefs = append(list.Briefs, brief{
			Change: r.change(), Amendment: r.Seq - 1, UnixMilli: c.Time.UnixMilli(),
			Caller: placeIn(&list.Callers, caller), Call: placeIn(&list.Calls, call),
		})
	}
	return list
}

func (c briefCaller) equal(other briefCaller) bool {
	return c.Actor == other.Actor && c.Origin == other.Origin && c.OutOfBand == other.OutOfBand && c.Pipeline == other.Pipeline && c.Run.Same(other.Run)
}

func (c briefCall) equal(other briefCall) bool {
	return c.Service == other.Service && c.Effect == other.Effect && c.Action == other.Action && slices.Equal(c.Owners, other.Owners)
}

// placeIn gives a value's place in a list, to which it is added if it is new.
func placeIn[T interface{ equal(T) bool }](list *[]T, value T) int {
	if at := slices.IndexFunc(*list, value.equal); at >= 0 {
		return at
	}
	*list = append(*list, value)
	return len(*list) - 1
}
