package judge

import (
	"maps"
	"slices"
	"time"

	"github.com/driftledger/driftledger/internal/change/effect"
	"github.com/driftledger/driftledger/internal/change/origin"
	"github.com/driftledger/driftledger/internal/change/ownership"
	"github.com/driftledger/driftledger/internal/change/target"
	"github.com/driftledger/driftledger/internal/change/tenure"
)

// Facts is everything beyond a record and the configuration that bears on its verdict.
// Any of it may arrive after the record.
type Facts interface {
	Session(key string) (origin.Session, bool)
	Tenures(key ownership.Key) *tenure.List
	State(name string) (State, bool)
	// Sightings gives the latest few of one sort on a resource, up to a time, newest first.
	Sightings(ref target.Ref, sort Sort, until time.Time) []Sighting
}

// State is what the configuration says of an indexed state.
type State struct {
	Name      string   `json:"name"`
	Location  string   `json:"location"`
	Owner     string   `json:"owner,omitempty"`
	Pipelines []string `json:"pipelines,omitempty"`
}

// Sort is what a sighting shows.
type Sort string

// The sorts of sighting.
const (
	Created Sort = "created"
	Tagged  Sort = "tagged"
)

// Sighting is what one record shows of a resource, for the verdicts on later ones.
type Sighting struct {
	Sort   Sort       `json:"sort"`
	Ref    target.Ref `json:"-"`
	Change string     `json:"-"` // the record's key
	Time   time.Time  `json:"time"`
	// ByApply marks a creation that a state may yet claim.
	ByApply bool `json:"by_apply,omitzero"`
	// Tags are those that the configuration looks at. A removed one is empty.
	Tags map[string]string `json:"tags,omitempty"`
}

// Sightings lists what a record shows of its resources.
func (j Judge) Sightings(o *Observation) []Sighting {
	if outcome, _ := j.EffectOf(o); outcome != effect.Change {
		return nil
	}
	var seen []Sighting
	naming := o.Naming()
	for i, t := range naming.Targets {
		s := Sighting{Ref: t.Ref, Change: o.Record.Key(), Time: o.Record.Time}
		if naming.Action == target.Create {
			verdict, _ := j.origin(j.trusting(o.reading().asked, nil), o)
			created := s
			created.Sort, created.ByApply = Created, applies(verdict.Origin)
			seen = append(seen, created)
		}
		if !j.Config.UsesTags() {
			continue
		}
		s.Sort, s.Tags = Tagged, maps.Clone(o.tags(i))
		maps.DeleteFunc(s.Tags, func(key, _ string) bool { return !j.Config.UsesTag(key) })
		if len(s.Tags) > 0 {
			seen = append(seen, s)
		}
	}
	return seen
}

// tagsOf gives a resource's tags at a time, as the records show them.
func (j Judge) tagsOf(ref target.Ref, when time.Time) map[string]string {
	if !j.Config.UsesTags() {
		return nil
	}
	tagged := j.Facts.Sightings(ref, Tagged, when)
	if len(tagged) == 0 {
		return nil
	}
	// What came before its creation was another resource of the same name.
	if created := j.Facts.Sightings(ref, Created, when); len(created) > 0 {
		tagged = slices.DeleteFunc(tagged, func(s Sighting) bool { return s.Time.Before(created[0].Time) })
	}
	tags := map[string]string{}
	for _, s := range tagged {
		for key, value := range s.Tags {
			if _, newer := tags[key]; !newer {
				tags[key] = value
			}
		}
	}
	maps.DeleteFunc(tags, func(_, value string) bool { return value == "" })
	return tags
}

// applies reports whether calls of this origin may be those of an apply, which writes its state afterwards.
func applies(o origin.Origin) bool { return o == origin.Pipeline || o == origin.IaC }
