package edit

import (
	"github.com/driftledger/driftledger/internal/cloudtrail"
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
	if c.Record.Cut || e.Setting == Unlisted || cloudtrail.Hidden(e.Setting) {
		e.Result, e.Fresh = setting.Unknown, false
	}
	return e
}
