package edit

import (
	"strings"

	"github.com/driftledger/driftledger/internal/change/target"
	"github.com/driftledger/driftledger/internal/terraform/setting"
)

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
