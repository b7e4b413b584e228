package outbox

import (
	"context"
	"fmt"

	"github.com/driftledger/driftledger/internal/store"
)

// RoleDay is one role's UTC day, by event time.
type RoleDay struct {
	Role string // its ARN
	Day  string // as 2006-01-02
}

// QuotaConversation is what to lease before telling anyone that a role is over its quota.
func (s Sink) QuotaConversation(d RoleDay) Conversation {
	return Conversation(store.Join(s.named("quota"), d.Role, d.Day))
}

func (s Sink) quotaKey(d RoleDay) store.Key {
	return store.At(string(s.QuotaConversation(d)), "quota")
}

// Quota is what a role has used of one day's alerts.
type Quota struct {
	Events    []string `json:"events"` // the ids of the changes that fitted
	Services  []string `json:"services"`
	Announced bool     `json:"announced,omitzero"` // the sink was told that it ran out
}

// Quota reads a role's quota consistently.
func (o Outbox) Quota(ctx context.Context, d RoleDay) (Quota, error) {
	current, err := store.Read[Quota](ctx, o.Store, o.Sink.quotaKey(d))
	if err != nil {
		return Quota{}, fmt.Errorf("read the alert quota of %s: %w", d.Role, err)
	}
	return current.Value, nil
}

// UpdateQuota applies an edit atomically, and gives the result. The edit reports whether it changed
// anything. It may be applied more than once, even to its own result.
func (o Outbox) UpdateQuota(ctx context.Context, d RoleDay, edit func(*Quota) bool) (Quota, error) {
	var quota Quota
	err := store.Contend(ctx, func() error {
		current, err := store.Read[Quota](ctx, o.Store, o.Sink.quotaKey(d))
		quota = current.Value
		if err != nil || !edit(&quota) {
			return err
		}
		return o.Store.Commit(ctx, current.Next(quota))
	})
	if err != nil {
		return Quota{}, fmt.Errorf("update the alert quota of %s: %w", d.Role, err)
	}
	return quota, nil
}
