package configcheck

import (
	"strings"
	"time"

	"github.com/driftledger/driftledger/internal/config"
)

// longIncident is the length past which a window more likely has a mistyped end.
const longIncident = 7 * 24 * time.Hour

func (c *checker) followUp() {
	c.approvers("approvers", c.file.Approvers)
	for i, o := range c.file.Owners {
		c.approvers(index("owners", i)+".approvers", o.Approvers)
	}
	for i, entry := range c.file.BreakGlass {
		for j, pattern := range entry.Roles {
			if everyRole(pattern) {
				c.warn(index(index("break_glass", i)+".roles", j), "%q matches every role, so their changes would page nobody; name the role", pattern)
			}
		}
	}
	for i, incident := range c.file.Incidents {
		if from, until, _ := incident.Window(); until.Sub(from) > longIncident {
			c.warn(index("incidents", i)+".until", "incident %q lasts over a week, and changes in it page nobody; check its dates", incident.Name)
		}
	}
}

func (c *checker) approvers(at string, patterns config.Globs) {
	for i, pattern := range patterns {
		if strings.Trim(pattern, "*@") == "" {
			c.warn(index(at, i), "%q lets anyone approve an exception, guests in Slack included; name people or a domain", pattern)
		}
	}
}

func everyRole(pattern string) bool {
	_, name, _ := strings.Cut(pattern, "role/")
	return strings.Trim(name, "*/") == "" && strings.HasSuffix(pattern, "*")
}
