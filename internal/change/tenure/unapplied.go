package tenure

import (
	"slices"
	"strings"

	"github.com/driftledger/driftledger/internal/terraform/setting"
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
