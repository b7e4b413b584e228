package tenure

import (
	"slices"

	"github.com/driftledger/driftledger/internal/drift/setting"
)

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

// Has reports whether an instance of a type is waiting to be made.
func (u *Unapplied) Has(typ string) bool {
	for _, waiting := range u.Instances {
		if waiting == typ {
			return true
		}
	}
	return false
}
