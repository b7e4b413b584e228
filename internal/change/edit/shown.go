package edit

import (
	"slices"

	"github.com/driftledger/driftledger/internal/terraform/setting"
)

// Shown gives edits as a change lists them, without what serves only to compare values.
func Shown(edits []Edit) []Edit {
	shown := slices.Clone(edits)
	for i := range shown {
		shown[i].Result, shown[i].Before, shown[i].Input, shown[i].Fresh = setting.Unknown, setting.Unknown, "", false
	}
	return shown
}
