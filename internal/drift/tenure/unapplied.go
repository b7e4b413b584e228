package tenure

import (
	"slices"

	"github.com/driftledger/driftledger/internal/drift/setting"
)

// Unapplied is what a state's code wants that one version of the state does not hold.
type Unapplied struct {
	// Types lists those of the instances that the code has and the version lacks.
	Types []string `json:"types,omitempty"`
	// Unexpanded lists the modules and resource blocks whose instances cannot be told.
	Unexpanded []string `json:"unexpanded,omitempty"`
}

// Lacks reports whether the code is known not to want an instance that the version does not hold. It
// may want it at another address, so no instance of its type may be waiting. Nothing is known if u is nil.
func (u *Unapplied) Lacks(address, typ string) bool {
	return u != nil && !slices.Contains(u.Types, typ) &&
		!slices.ContainsFunc(u.Unexpanded, func(block string) bool { return block == "" || setting.Under(address, block) })
}
