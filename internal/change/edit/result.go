package edit

import (
	"slices"
	"strings"

	"github.com/driftledger/driftledger/internal/change/target"
	"github.com/driftledger/driftledger/internal/redact"
	"github.com/driftledger/driftledger/internal/terraform/setting"
)

// after gives what an op leaves: nothing if it is a removal, and otherwise the value.
func after(op Op, value setting.Value) setting.Value {
	if op == Remove {
		return setting.Absent
	}
	return value
}

// given is the value of a parameter that a call needs. One that the record lacks is not known to be empty.
func given(path, text string) setting.Value {
	if text == "" {
		return setting.Unknown
	}
	return setting.OfString(path, text)
}

// vouched gives an edit without what the record cannot vouch for, since it is cut or hides which part is meant.
func (c *call) vouched(e Edit) Edit {
	if c.Record.Cut || e.Setting == Unlisted || redact.Hidden(e.Setting) {
		e.Result, e.Fresh = setting.Unknown, false
	}
	return e
}

// Shown gives edits as a change lists them, without what serves only to compare values.
func Shown(edits []Edit) []Edit {
	shown := slices.Clone(edits)
	for i := range shown {
		shown[i].Result, shown[i].Before, shown[i].Input, shown[i].Fresh = setting.Unknown, setting.Unknown, "", false
	}
	return shown
}

// removedVersions describes the removal of some of a resource's versions, and reports whether the call is one.
// To remove the very version that an instance stands for is to delete that instance.
func (c *call) removedVersions() bool {
	versions := target.RemovedVersions(c.Record, c.Call)
	for _, version := range versions {
		if c.holdsVersion(version) {
			c.note(Edit{Setting: Whole, Op: Remove, Result: setting.Absent}, c.did(), c.subject())
		} else {
			c.note(Edit{Setting: part("version", version), Op: Remove, Result: setting.Absent}, c.did()+" version", version)
		}
	}
	return len(versions) > 0
}

func (c *call) holdsVersion(version string) bool {
	h := c.Holder
	if h == nil {
		return false
	}
	if strings.HasSuffix(h.ARN, ":"+version) || strings.HasSuffix(h.ARN, "/"+version) {
		return true
	}
	for name, value := range h.Identifiers {
		if value == version && strings.HasSuffix(h.Type, "_version") && (strings.Contains(name, "version") || name == "name") {
			return true
		}
	}
	return false
}
