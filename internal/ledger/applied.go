package ledger

import (
	"context"
	"slices"
	"strings"

	"github.com/driftledger/driftledger/internal/change/edit"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/judge"
	"github.com/driftledger/driftledger/internal/store"
)

// Applied is the change by which a state's own pipeline gave a setting the value that it had before it drifted.
type Applied struct {
	Change *judge.Change
	// Setting is the one that drifted. It is empty if the change did not name it, and made the resource.
	Setting string
}

// maxLookBack is how many entries of a resource's history AppliedBefore reads.
const maxLookBack = 25

// AppliedBefore finds the latest change before an alert's, by the state's own pipeline, that wrote one of the alert's settings or
// made the resource. It is nil if the latest entries show none. It costs one query and at most one read.
func (l *Ledger) AppliedBefore(ctx context.Context, a *finding.Alert) (*Applied, error) {
	if a.Resource.State == "" || a.Position == "" {
		return nil, nil
	}
	q := entriesAround(a.Subject, "")
	q.To, q.Descending, q.Limit = entriesAround(a.Subject, a.Position).From+"\U0010FFFF", true, maxLookBack
	var drifted []finding.Write
	for e, err := range store.StreamValues[storedEntry](ctx, l.Store, q) {
		if err != nil {
			return nil, err
		}
		change, isChange := e.Event.(*finding.ChangeEvent)
		switch {
		case e.Subject != a.Subject:
		case e.Position == a.Position:
			drifted = outOfLine(e.Writes())
		case !isChange || !change.Applied:
		case len(drifted) == 0:
			return nil, nil
		default:
			if setting, ok := writtenBy(change.Writes, drifted); ok {
				return l.appliedAt(ctx, e, setting)
			}
			if slices.ContainsFunc(change.Writes, func(w finding.Write) bool { return w.Path == edit.Unlisted }) {
				return nil, nil // it may have written any setting
			}
		}
	}
	return nil, nil
}

// outOfLine leaves out the settings that a call only repeated, as a console's form does, and those that it does not name.
func outOfLine(writes []finding.Write) []finding.Write {
	return slices.DeleteFunc(writes, func(w finding.Write) bool {
		return w.Path == edit.Unlisted || w.Expected == nil || w.Value.Equals(w.Expected.Wanted.Value)
	})
}

// writtenBy gives the first of the drifted settings that a change wrote, or "" if it made the resource.
func writtenBy(applied, drifted []finding.Write) (setting string, ok bool) {
	for _, d := range drifted {
		if d.Path != edit.Whole && slices.ContainsFunc(applied, func(w finding.Write) bool { return covers(w, d) }) {
			return d.Path, true
		}
	}
	return "", slices.ContainsFunc(applied, func(w finding.Write) bool {
		ofDrifted := w.Part == "" || slices.ContainsFunc(drifted, func(d finding.Write) bool { return d.Part == w.Part })
		return w.Path == edit.Whole && !w.Deletes() && ofDrifted
	})
}

// covers reports whether one write gave a value to the setting of another.
func covers(w, other finding.Write) bool {
	named := w.Path == other.Path || w.Alias == other.Path || w.Path == other.Alias
	within := w.All && (strings.HasPrefix(other.Path, w.Path+"[") || strings.HasPrefix(other.Path, w.Path+"."))
	return w.Part == other.Part && (named || within)
}

func (l *Ledger) appliedAt(ctx context.Context, e storedEntry, setting string) (*Applied, error) {
	revisions, err := l.revisionsAt(ctx, []storedEntry{e})
	if err != nil || len(revisions) == 0 {
		return nil, err
	}
	return &Applied{Change: &revisions[0].Change, Setting: setting}, nil
}
