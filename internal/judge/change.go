// Package judge reaches the verdict on a record, given the facts. It does no I/O.
package judge

import (
	"time"

	"github.com/driftledger/driftledger/internal/change/edit"
	"github.com/driftledger/driftledger/internal/change/effect"
	"github.com/driftledger/driftledger/internal/change/origin"
	"github.com/driftledger/driftledger/internal/change/ownership"
	"github.com/driftledger/driftledger/internal/change/severity"
	"github.com/driftledger/driftledger/internal/change/target"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/finding"
)

// Change is the verdict on one record: a line of `explain` or `changes`.
type Change struct {
	EventID    string         `json:"event_id"`
	Time       time.Time      `json:"time"`
	Account    string         `json:"account"`
	Region     string         `json:"region"`
	Service    string         `json:"service"`
	Call       string         `json:"call"`
	Effect     effect.Effect  `json:"effect"`
	Error      string         `json:"error,omitempty"`
	Action     target.Action  `json:"action"`
	Origin     origin.Origin  `json:"origin"`
	OutOfBand  bool           `json:"out_of_band"`
	Tool       string         `json:"tool,omitempty"`
	Pipeline   string         `json:"pipeline"`
	Automation string         `json:"automation,omitempty"`
	Run        origin.Run     `json:"run,omitzero"`
	Unverified bool           `json:"unverified,omitzero"`
	Actor      origin.Actor   `json:"actor"`
	Summary    string         `json:"summary"`
	Severity   severity.Level `json:"severity"`
	// Emergency names the break-glass entry or the incident that the change came under.
	Emergency string `json:"emergency,omitempty"`
	// TrailWrites is set on a call that gives a trail its event selectors, if that is known to bear on what the trail logs.
	TrailWrites TrailWrites `json:"trail_writes,omitempty"`
	// Unresolved marks a write whose resource could not be named. Its one resource has only an owner.
	Unresolved bool      `json:"unresolved,omitzero"`
	Resources  []Touched `json:"resources"`
	Reasons    []string  `json:"reasons"`
	Hash       string    `json:"hash,omitempty"`
	ConfigHash string    `json:"config_hash"`
}

// TrailWrites says whether a trail logs management writes after a call.
type TrailWrites string

// The answers.
const (
	WritesLogged  TrailWrites = "logged"
	WritesDropped TrailWrites = "dropped" // and a state from before the call shows that it did log them
)

// Touched is what one change did to one resource.
type Touched struct {
	finding.Resource
	Match    ownership.Match `json:"match,omitempty"`
	OwnedBy  config.Basis    `json:"owned_by,omitempty"`
	Summary  string          `json:"summary,omitempty"`
	Edits    []edit.Edit     `json:"edits,omitempty"`
	Severity severity.Level  `json:"severity,omitzero"`
	// Finding is the kind of finding that this puts the resource in, if any.
	Finding finding.Kind `json:"finding_kind,omitempty"`
	// IgnoredBy names the rule without which it would have been in one.
	IgnoredBy string `json:"ignored_by,omitempty"`
}
