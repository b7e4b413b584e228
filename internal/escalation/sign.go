// Package escalation finds the signs that drift is out of hand, and what owners are owed a
// reminder of.
package escalation

import (
	"strings"
	"time"

	"github.com/driftledger/driftledger/internal/change/origin"
	"github.com/driftledger/driftledger/internal/change/severity"
	"github.com/driftledger/driftledger/internal/finding"
)

// Kind is a sort of sign.
type Kind string

// The kinds. The last four go to the resource's owner, and the others to the escalation channel.
const (
	Overdue       Kind = "overdue"
	Recurring     Kind = "recurring"
	RepeatedDiff  Kind = "repeated_diff"
	FailedApply   Kind = "failed_apply"
	Replacement   Kind = "unexpected_replacement"
	ProviderChurn Kind = "provider_churn"
	Renewed       Kind = "renewed"
	Expired       Kind = "expired"
	ReviewDue     Kind = "review_due"
	Requested     Kind = "requested"
	Overwritten   Kind = "overwritten"
)

// tooOften is how many findings, plans, runs, renewals or changes of version make a pattern.
const tooOften = 3

const day = 24 * time.Hour

// Sign is one thing that needs attention: a line of `escalations`.
type Sign struct {
	Kind     Kind             `json:"kind"`
	Since    time.Time        `json:"since"`
	Resource finding.Resource `json:"resource"`
	Finding  string           `json:"finding,omitempty"`
	Severity severity.Level   `json:"severity,omitzero"`
	Detail   string           `json:"detail"`
	// Review names the break-glass entry or incident whose review is due, and EventID the change that is owed it.
	Review  string    `json:"review,omitempty"`
	EventID string    `json:"event_id,omitempty"`
	SentAt  time.Time `json:"sent_at,omitzero"`
	// Run is that of the apply that last failed, or that overwrote an exception.
	Run origin.Run `json:"run,omitzero"`

	// People are those who are to be mentioned, and Terms is the Fingerprint of a request that they can approve.
	People []string `json:"-"`
	Terms  string   `json:"-"`
	// Key is the same for as long as the sign is the same news, which is sent once.
	Key string `json:"-"`
}

func keyOf(kind Kind, parts ...string) string {
	return "escalation\n" + string(kind) + "\n" + strings.Join(parts, "\n")
}

// identity tells apart resources of one name.
func identity(r finding.Resource) string {
	return strings.Join([]string{r.Account, r.Region, r.Service, r.Type, r.ID}, "\n")
}

func minute(t time.Time) string  { return t.UTC().Format("2006-01-02 15:04 UTC") }
func instant(t time.Time) string { return t.UTC().Format(time.RFC3339) }

// ForOwner reports whether signs of this kind go to the resource's owner.
func (k Kind) ForOwner() bool {
	return k == Expired || k == ReviewDue || k == Requested || k == Overwritten
}

// Topic is what the signs in one message share.
type Topic struct {
	Kind          Kind
	Owner, Review string
}

// Topic gives the sign's topic.
func (s *Sign) Topic() Topic {
	if s.Kind.ForOwner() {
		return Topic{s.Kind, s.Resource.Owner, s.Review}
	}
	return Topic{Kind: s.Kind}
}
