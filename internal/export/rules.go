package export

import (
	"fmt"
	"slices"
	"time"

	"github.com/driftledger/driftledger/internal/change/effect"
	"github.com/driftledger/driftledger/internal/change/origin"
	"github.com/driftledger/driftledger/internal/change/severity"
	"github.com/driftledger/driftledger/internal/judge"
	"github.com/driftledger/driftledger/internal/ledger"
)

// Verdict is the part of a change that an auditor counts by, and that a configuration can move.
type Verdict struct {
	Effect    effect.Effect  `json:"effect"`
	Origin    origin.Origin  `json:"origin"`
	OutOfBand bool           `json:"out_of_band"`
	Severity  severity.Level `json:"severity"`
	// Finding reports whether the change puts a resource in one.
	Finding bool `json:"finding"`
}

// VerdictOf gives a change's verdict.
func VerdictOf(c *judge.Change) Verdict {
	inFinding := slices.ContainsFunc(c.Resources, func(t judge.Touched) bool { return t.Finding != "" })
	return Verdict{c.Effect, c.Origin, c.OutOfBand, c.Severity, inFinding}
}

func (v Verdict) String() string {
	switch {
	case !v.Effect.Stored():
		return string(v.Effect)
	case v.Finding:
		return fmt.Sprintf("%s, %s, in a finding", v.Origin, v.Severity)
	case v.OutOfBand:
		return fmt.Sprintf("%s, %s, out of band", v.Origin, v.Severity)
	}
	return fmt.Sprintf("%s, %s", v.Origin, v.Severity)
}

// Reclassified is a verdict that moved when its change was judged again under another configuration: a line of reclassified.jsonl.
type Reclassified struct {
	EventID string    `json:"event_id"`
	Time    time.Time `json:"time"`
	Account string    `json:"account"`
	Call    string    `json:"call"`
	Actor   string    `json:"actor"`

	Was       Verdict `json:"was"`
	Now       Verdict `json:"now"`
	WasConfig string  `json:"was_config_hash"`
	Config    string  `json:"config_hash"`

	AmendedAt time.Time    `json:"amended_at"`
	Cause     ledger.Cause `json:"cause"`
	// By is zero unless `reclassify` made the amendment.
	By ledger.Operator `json:"by,omitzero"`
}

// ConfigurationUse says when and for how much of a period one configuration was used: a line of configurations.jsonl.
type ConfigurationUse struct {
	Hash      string    `json:"config_hash"`
	FirstUsed time.Time `json:"first_used"`
	LastUsed  time.Time `json:"last_used"`
	Verdicts  int       `json:"verdicts"`
	Decisions int       `json:"decisions"`
	// Moved counts the verdicts that another configuration had reached otherwise.
	Moved int `json:"moved"`
}
