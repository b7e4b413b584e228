package catalog

import (
	"slices"
	"strings"
)

// Class is what a successful call does.
type Class uint8

// The classes. A call that the catalog does not know is a Change unless its verb reads.
const (
	Change Class = iota
	Operation
	Read
)

var classes = map[string]Class{"change": Change, "operation": Operation, "read": Read}

var (
	readVerbs = []string{
		"Check", "Count", "Describe", "Detect", "Discover", "Download", "Estimate", "Filter", "Get", "Head", "Is", "List",
		"Lookup", "Preview", "Query", "Read", "Retrieve", "Scan", "Search", "Select", "Simulate", "Validate", "View",
	}
	configuringVerbs = []string{
		"Add", "Associate", "Attach", "Create", "Delete", "Deregister", "Detach", "Disable", "Disassociate", "Enable",
		"Modify", "Put", "Register", "Remove", "Set", "Tag", "Untag", "Update",
	}
	// operatingVerbs are those that a family has for every service, and that begin no change in the catalog.
	operatingVerbs = []string{
		"Acknowledge", "Analyze", "Assume", "Authenticate", "Classify", "Converse", "Decrypt", "Deliver", "Derive", "Encrypt",
		"Evaluate", "Export", "Flush", "Index", "Ingest", "Inject", "Invalidate", "Invoke", "Logout", "Meter", "Notify", "Poll",
		"Post", "Predict", "Purge", "Receive", "Recognize", "Record", "Redrive", "Refresh", "Reload", "Report", "Resend",
		"Respond", "Restart", "Retry", "Signal", "Synthesize", "Test", "Transact", "Translate", "Write",
	}
)

// Configures reports whether the call is a change by its verb as well as by its class. Such a call is
// believed to be one even where its record says otherwise.
func (c Call) Configures() bool {
	return c.Class == Change && slices.Contains(configuringVerbs, c.Verb)
}

// Fetches reports whether the call's verb is one that reads, such as Get or Describe.
func (c Call) Fetches() bool { return slices.Contains(readVerbs, c.Verb) }

// classify goes from the most specific evidence to the least.
func (rs rules) classify(c *Call, flags string) {
	if r := rs.match(classRule, c.Prefix, c.Name); r != nil {
		c.Class, c.Reason, c.Known = classes[r.value], r.reason, true
		return
	}
	reads := c.Fetches()
	switch {
	case strings.Contains(flags, "R"):
		c.Class, c.Reason = Read, "IAM lists the call as a read"
	case reads && strings.ContainsAny(flags, "WP"):
		c.Class, c.Reason = Operation, "the call fetches or checks something, though IAM lists it as a write"
	case reads:
		c.Class, c.Reason = Read, "the call's verb reads"
	case len(c.TerraformTypes) > 0:
		c.Class, c.Reason = Change, "Terraform makes this call to configure resources"
	default:
		rs.classifyByFamily(c)
	}
}

// familyOf gives the first family that claims a call, or nil. The globs for every service were checked against the calls that
// AWS listed then. So they make an operation of a new call only if its verb never configures: not of ExecuteMigration or CreateSyncJob.
func (rs rules) familyOf(c *Call) *rule {
	name := c.Verb + c.Noun
	doubtful := !c.Known && !slices.Contains(operatingVerbs, c.Verb)
	family := rs.match(familyRule, c.Prefix, name)
	if !doubtful || family == nil || classes[family.value] == Change {
		return family
	}
	vouches := func(s selector) bool { return (s.prefix != "*" || s.unlisted) && s.selects(c.Prefix, name) }
	for i := range rs {
		if rs[i].sort == familyRule && slices.ContainsFunc(rs[i].selectors(), vouches) {
			return &rs[i]
		}
	}
	return nil
}

func (rs rules) classifyByFamily(c *Call) {
	switch family := rs.familyOf(c); {
	case family != nil:
		c.Class, c.Reason = classes[family.value], family.reason
	case c.Known:
		c.Class, c.Reason = Change, "the call is a write, and in no family of operations"
	default:
		c.Class, c.Reason = Change, "the catalog of "+Date()+" does not know this call, so it counts as a change"
	}
}
