package ledger

import (
	"context"
	"iter"
	"time"

	"github.com/driftledger/driftledger/internal/base/stream"
	"github.com/driftledger/driftledger/internal/store"
)

// Cursor is a place in the order in which revisions were recorded. Cursors compare with <.
type Cursor string

// CursorAt is the place before all that was recorded from a time on.
func CursorAt(t time.Time) Cursor { return Cursor(store.Stamp(t)) }

// Recording is a revision and its place in the order of recording.
type Recording struct {
	*Revision
	Cursor Cursor
}

// Recorded streams revisions from a place on, as the ledger learned of them, however old their
// events are. It reads an index that may lag.
func (l *Ledger) Recorded(ctx context.Context, from Cursor) iter.Seq2[Recording, error] {
	q := store.Query{Index: store.ByRecording, Partition: "change", From: string(from)}
	return stream.Map(store.StreamValues[*Revision](ctx, l.Store, q), func(r *Revision) (Recording, error) {
		return Recording{r, Cursor(store.Join(store.Stamp(r.RecordedAt), r.change()))}, nil
	})
}
