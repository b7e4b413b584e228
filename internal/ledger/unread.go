package ledger

import (
	"context"
	"time"

	"github.com/driftledger/driftledger/internal/store"
)

// Unread is a state that could not be read when that was last tried. The versions before it still stand.
type Unread struct {
	State    string    `json:"state"`
	Location string    `json:"location"`
	Error    string    `json:"error"`
	Time     time.Time `json:"time"`
	// CodeOnly means that its latest version is indexed, and only its code could not be read.
	CodeOnly bool `json:"code_only,omitzero"`
}

func (l *Ledger) unread() store.Table[Unread] {
	return store.Table[Unread]{Store: l.Store, Partition: "%unread"}
}

// UnreadStates lists them by name.
func (l *Ledger) UnreadStates(ctx context.Context) ([]Unread, error) { return l.unread().All(ctx) }

// StatesLacking names those whose latest versions the ledger lacks, so that their resources may look unmanaged.
func (l *Ledger) StatesLacking(ctx context.Context) (names []string, _ error) {
	all, err := l.UnreadStates(ctx)
	for _, u := range all {
		if !u.CodeOnly {
			names = append(names, u.State)
		}
	}
	return names, err
}

// NoteUnread keeps why a state could not be read.
func (l *Ledger) NoteUnread(ctx context.Context, u Unread) error {
	u.Time = l.Now().UTC()
	return l.unread().Put(ctx, u.State, u)
}

// ClearUnread forgets that a state could not be read.
func (l *Ledger) ClearUnread(ctx context.Context, state string) error {
	noted, err := l.unread().Get(ctx, state)
	if err != nil || noted.State == "" {
		return err
	}
	return l.unread().Delete(ctx, state)
}

// ClearUnreadExcept forgets that of each state that is no longer looked for.
func (l *Ledger) ClearUnreadExcept(ctx context.Context, wanted func(state string) bool) error {
	all, err := l.UnreadStates(ctx)
	for _, u := range all {
		if err == nil && !wanted(u.State) {
			err = l.unread().Delete(ctx, u.State)
		}
	}
	return err
}
