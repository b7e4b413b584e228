package tenure

import (
	"slices"
	"strings"
	"time"

	"github.com/driftledger/driftledger/internal/change/ownership"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/terraform/setting"
)

// Source is one state: a configuration entry with its glob expanded and its captures filled in.
// Its Name depends only on the entry and the Location, so other files never alter it.
// Its Code is resolved against the configuration's folder.
type Source struct {
	config.State
	Location string // the resolved path or URL
	// CodeCaptured means that Code was filled in from the Location, so nobody has said that it exists.
	CodeCaptured bool
	// CodeIsLocal means that Code was written as a path, in a configuration that is read from S3. The folder is then most likely on someone's machine.
	CodeIsLocal bool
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
	// Provider is the version of the AWS provider that the code locks, if it has a lock file.
	Provider string
	// Unapplied is what the code wants beyond the claims. It is nil if no code was read.
	Unapplied *Unapplied
	// Lines says where in the code the claims' blocks and values are.
	Lines Lines
	// Unwatched marks the empty version that ends the claims of a state which may still exist.
	Unwatched bool
}

// Unapplied is what a state's code wants that one version of the state does not hold.
type Unapplied struct {
	// Instances gives the type of each instance that the code has and the version lacks, by address.
	Instances map[string]string `json:"instances,omitempty"`
	// Unexpanded lists the modules and resource blocks whose instances cannot be told.
	Unexpanded []string `json:"unexpanded,omitempty"`
}

// Omits reports whether the code is known to have no instance at an address that the version does not
// hold. Nothing is known if u is nil.
func (u *Unapplied) Omits(address string) bool {
	return u != nil && u.Instances[address] == "" &&
		!slices.ContainsFunc(u.Unexpanded, func(block string) bool { return setting.Under(address, block) })
}

// MayHave reports whether an instance of a type may be waiting to be made.
func (u *Unapplied) MayHave(typ string) bool {
	for _, waiting := range u.Instances {
		if waiting == typ {
			return true
		}
	}
	return slices.ContainsFunc(u.Unexpanded, func(block string) bool {
		steps := strings.Split(block, ".")
		kind := steps[max(0, len(steps)-2)]
		return kind == typ || kind == "module"
	})
}
