package statepoll

import (
	"context"
	"time"

	"github.com/driftledger/driftledger/internal/change/tenure"
	"github.com/driftledger/driftledger/internal/store"
)

// Poll is what polling last learned of a state, or of a configured source that gave none.
type Poll struct {
	State    string    `json:"state"` // the state's name, or the source
	Location string    `json:"location"`
	Time     time.Time `json:"time"`
	Error    string    `json:"error,omitempty"`
	Modified time.Time `json:"modified,omitzero"`
	Gone     bool      `json:"gone,omitempty"`
	// Queued is when it was last sent to be indexed, and Offered stands for what it was then.
	Queued  time.Time `json:"queued,omitzero"`
	Offered string    `json:"offered,omitempty"`
	// Retired is when its claims were last ended. It is kept if the state comes back.
	Retired time.Time `json:"retired,omitzero"`
}

// Polls holds the last result for each state, under its State.
func Polls(s store.Store) store.Table[Poll] { return store.Table[Poll]{Store: s, Partition: "poll"} }

// IndexTime is the time at which to index a version that polling found. That is its own, unless the state
// has come back unchanged after it was retired: then it must follow the retirement, or it would stay retired.
func IndexTime(ctx context.Context, s store.Store, version tenure.Version) (time.Time, error) {
	poll, err := Polls(s).Get(ctx, version.Name)
	if err != nil || poll.Retired.IsZero() || version.Time.Truncate(time.Second).After(poll.Retired) {
		return version.Time, err
	}
	return poll.Retired.Add(time.Second), nil
}
