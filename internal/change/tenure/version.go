package tenure

import (
	"time"

	"github.com/driftledger/driftledger/internal/change/ownership"
	"github.com/driftledger/driftledger/internal/config"
)

// Source is one state: a configuration entry with its glob expanded and its captures filled in.
// Its Name depends only on the entry and the Location, so other files never alter it.
// Its Code is resolved against the configuration's folder.
type Source struct {
	config.State
	Location string // the resolved path or URL
	// CodeCaptured means that Code was filled in from the Location, so nobody has said that it exists.
	CodeCaptured bool
}

// Version is what one state held at one time.
type Version struct {
	Source
	// Place is the Location, but the same for every spelling of a file's path, from any folder.
	Place   string
	Time    time.Time
	Serial  int64
	Lineage string // which Terraform gave the state when it made it
	Claims  []ownership.Claim
	// Unapplied is what the code wants beyond the claims. It is nil if no code was read.
	Unapplied *Unapplied
}
