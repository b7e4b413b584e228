package edit

import (
	"github.com/driftledger/driftledger/internal/terraform/setting"
)

// ManagementWrites is the Stated setting that is removed when a trail's selectors leave out management write events.
const ManagementWrites = "management_write_events"

// reword gives a call better words. Its edits stay the generic ones, so that it covers others of its name.
func (c *call) reword(verb, object string) {
	c.generic()
	for i := range c.notes {
		c.notes[i].verb, c.notes[i].object, c.notes[i].Old = verb, object, ""
		verb, object = "", ""
	}
}

func bucketLogging(c *call) {
	if c.Request.logged && !c.Record.Cut && !get(c.Request.get("BucketLoggingStatus"), "LoggingEnabled").Exists() {
		c.reword("disabled", "access logging")
		for i := range c.notes {
			if n := &c.notes[i]; n.Setting != Unlisted {
				n.Result = setting.Absent
			}
		}
	}
}

func eventSelectors(c *call) {
	basic, advanced := c.Request.get("eventSelectors"), c.Request.get("advancedEventSelectors")
	if c.Record.Cut || !basic.IsArray() && !advanced.IsArray() || setting.SelectsWrites(basic, advanced) {
		return
	}
	c.reword("set", "event selectors that log no management write events")
	c.inner = append(c.inner, Edit{Setting: ManagementWrites, Op: Remove, Result: setting.Absent})
}
