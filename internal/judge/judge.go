package judge

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/driftledger/driftledger/internal/change/edit"
	"github.com/driftledger/driftledger/internal/change/effect"
	"github.com/driftledger/driftledger/internal/change/origin"
	"github.com/driftledger/driftledger/internal/change/ownership"
	"github.com/driftledger/driftledger/internal/change/severity"
	"github.com/driftledger/driftledger/internal/change/target"
	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/finding"
)

// Judge reaches verdicts. The same record, configuration and facts always give the same one.
type Judge struct {
	Config *config.Config
	Facts  Facts
	// Now only decides whether a pipeline's own state has had time to claim what it added.
	Now time.Time
	// Unread, if set, names the states that could not be read, for the reasons.
	Unread func() []string
	// Standing, if set, is the change's stored verdict, whose owners stand although their states have gone to other teams.
	Standing *Change
}

// Verdict is a verdict, with what follows from it and what could alter it.
type Verdict struct {
	Observation *Observation
	Change      Change
	// Entries go into the histories of the resources. A record that is not stored has none.
	Entries []finding.Entry
	// Consequences are entries of other times or histories: a later import, the end of a replaced resource.
	Consequences []finding.Entry
	// Names are those under which a claim or a sighting could alter the verdict, Awaits the
	// sessions that could, and Due the time that will.
	Names  []string
	Awaits []string
	Due    time.Time

	// Rivals are the instances that fit a resource equally well, which the verdict names only in its reasons.
	Rivals []string

	config    *config.Config
	blinding  bool     // the call could keep driftledger from seeing others
	narrowing bool     // it is known to make a trail log less
	pipelines []string // all that the call may have come from
	traits    []traits // of each of Change.Resources
}

// Of judges a record of any effect.
func (j Judge) Of(o *Observation) *Verdict {
	call := o.reading().asked
	trusted := j.trusting(call, nil)
	out := j.under(trusted, o)
	if trusted == j.Config || !out.Change.OutOfBand {
		return out
	}
	// Automation that is trusted only with some resources can be told once they are joined.
	if wider := j.trusting(call, out.traits); len(wider.Automation) > len(trusted.Automation) {
		return j.under(wider, o)
	}
	out.Change.because(j.whyNotAutomation(call))
	return out
}

func (j Judge) under(trusted *config.Config, o *Observation) *Verdict {
	r, call := o.Record, &o.reading().call
	outcome, why := j.EffectOf(o)
	verdict, o := j.origin(trusted, o)
	verdict = o.trustOwnStackSet(verdict)
	out := &Verdict{config: j.Config, Observation: o, Awaits: verdict.Awaits, Change: Change{
		EventID: r.ID, Time: r.Time.UTC(), Account: r.Account(), Region: r.Region,
		Service: call.Service, Call: call.Name, Effect: outcome, Error: r.ErrorCode,
		Origin: verdict.Origin, OutOfBand: outcome.Stored() && verdict.Origin.OutOfBand(), Tool: verdict.Tool,
		Pipeline: verdict.Pipeline, Automation: verdict.Automation, Run: verdict.Run,
		Unverified: verdict.Unverified, Actor: verdict.Actor,
		Reasons: make([]string, 0, usualReasons), Hash: o.Hash, ConfigHash: j.Config.Hash,
	}}
	if verdict.Origin == origin.Pipeline {
		out.pipelines = append([]string{verdict.Pipeline}, verdict.Tied...)
	}
	out.Change.because(why)
	if r.FromCSV {
		out.Change.because(cloudtrail.CSVCaveat)
	}
	out.Change.because(verdict.Reasons...)
	if outcome.Stored() || o.Stored {
		j.resolve(out)
	}
	return out
}

// origin also returns the observation with the sessions that the verdict rests on, since the
// ledger forgets those long before it forgets the change.
func (j Judge) origin(trusted *config.Config, o *Observation) (origin.Verdict, *Observation) {
	var sessions []origin.Session
	verdict := origin.Of(o.Record, trusted, func(key string) (origin.Session, bool) {
		s, ok := j.Facts.Session(key)
		if i := slices.IndexFunc(o.Sessions, func(kept origin.Session) bool { return kept.Key == key }); i >= 0 {
			s, ok = origin.MergeSessions(cmp.Or(s, o.Sessions[i]), o.Sessions[i]), true
		}
		if ok {
			sessions = append(sessions, s)
		}
		return s, ok
	})
	if len(sessions) == 0 {
		return verdict, o
	}
	with := *o
	with.Sessions = sessions
	return verdict, &with
}

// resolve adds what the call did to each of its resources.
func (j Judge) resolve(out *Verdict) {
	c, naming, asked := &out.Change, out.Observation.Naming(), out.Observation.reading().asked
	c.Action, c.Unresolved = naming.Action, len(naming.Targets) == 0
	c.because(naming.Reason)

	n := max(len(naming.Targets), 1)
	c.Resources, out.traits, out.Entries = make([]Touched, 0, n), make([]traits, 0, n), make([]finding.Entry, 0, n)

	var gravest Detail
	onlyParents := true
	for i := range n {
		in := out.Observation.input(i)
		place := j.place(in, c.Origin)
		c.because(place.Reason)
		out.watch(place.names)
		for _, rival := range place.Rivals {
			out.Rivals = append(out.Rivals, rival.State, rival.Address)
		}
		if place.Match == ownership.ByParent {
			in.Action = target.Update
		} else {
			onlyParents = false
		}
		for _, holder := range place.holders() {
			in.Holder, in.Later = holder.Claim, place.knownOnlyLater(holder)
			traits := j.traits(in, place, holder)
			detail := j.adjusted(out.Observation.detail(i, in, c.Actor), asked, traits)
			traits.reach = j.reach(out, in, place, detail.Description.Edits)
			if c.Effect == effect.Change {
				c.TrailWrites = cmp.Or(c.TrailWrites, trailWrites(in, detail.Description))
			}
			blinds := out.Observation.blinds(detail.Description)
			if blinds != "" {
				detail.Severity, detail.Reason = severity.Critical, blinds
				out.blinding, out.narrowing = true, out.narrowing || knownToNarrow(in, detail.Description)
			}
			if detail.Severity > gravest.Severity {
				gravest = detail
			}
			touched := Touched{
				Resource: place.resource(in, holder), Match: place.Match,
				Summary: detail.Description.Summary, Edits: detail.Description.Edits, Severity: detail.Severity,
			}
			touched.Owner, touched.OwnedBy = j.owner(in, place, holder, traits)
			touched.Finding = j.kind(out, touched, place)
			if touched.Finding != "" && out.Observation.Installs {
				touched.Finding, touched.IgnoredBy = "", Installation
				c.because("ignored: it put driftledger in place")
			}
			if touched.Finding == finding.Unmanaged && touched.ID != "" {
				c.because(j.doubtOfUnmanaged())
			}
			if touched.Finding != "" && blinds == "" {
				if rule, reason := j.ignoredBy(asked, in.Holder, traits, touched.Edits); rule != "" {
					touched.Finding, touched.IgnoredBy = "", rule
					c.because(reason)
				}
			}
			j.enter(out, place.subject(in, holder), in, touched, place)
			touched.Edits = edit.Shown(touched.Edits)
			c.Resources, out.traits = append(c.Resources, touched), append(out.traits, traits)
		}
	}
	if onlyParents {
		c.Action = target.Update
	}
	c.Summary, c.Severity = gravest.Description.Summary, gravest.Severity
	c.because(gravest.Severity.String() + " severity: " + gravest.Reason)
	j.askForReview(out)
	j.announce(out)
}

// doubtOfUnmanaged gives the reason to doubt that a resource is in no state, or "".
func (j Judge) doubtOfUnmanaged() string {
	if j.Unread == nil {
		return ""
	}
	switch unread := j.Unread(); len(unread) {
	case 0:
		return ""
	case 1:
		return "state " + unread[0] + " could not be read, and may hold it"
	default:
		return fmt.Sprintf("%s and %d more states could not be read, and may hold it", unread[0], len(unread)-1)
	}
}

func (out *Verdict) watch(names []string) {
	// Targets of one call rarely share a name unless they are neighbours, and a repeat is harmless.
	for _, name := range names {
		if recent := out.Names[max(0, len(out.Names)-8):]; !slices.Contains(recent, name) {
			out.Names = append(out.Names, name)
		}
	}
}

const (
	usualReasons = 7
	// maxReasons keeps the verdict on a call that changed hundreds of resources readable.
	maxReasons = 24
)

func (c *Change) because(reasons ...string) {
	for _, reason := range reasons {
		if reason == "" || slices.Contains(c.Reasons, reason) {
			continue
		}
		// Once full, the last place goes to the newest, so that the closing reason is kept.
		c.Reasons = append(c.Reasons[:min(len(c.Reasons), maxReasons-1)], reason)
	}
}
