// Package edit says what a call changed, setting by setting and in words.
package edit

import (
	"strings"

	"github.com/driftledger/driftledger/internal/catalog"
	"github.com/driftledger/driftledger/internal/change/ownership"
	"github.com/driftledger/driftledger/internal/change/target"
	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/terraform/setting"
)

// Op is what happened to a setting.
type Op string

// The ops. Add and Remove undo each other.
const (
	Set    Op = "set"    // gave a setting a value
	Add    Op = "add"    // added a part (a rule, a route, an attachment), or created the resource
	Remove Op = "remove" // removed a part or a setting, or deleted the resource
)

// Settings that stand for no one attribute.
const (
	// Whole is the Setting of an edit that creates or deletes the resource itself.
	Whole = "*"
	// Unlisted stands for edits that cannot be listed: those past MaxEdits, or in a request that is
	// missing or cut. Two such edits are not known to touch the same thing, so neither settles the other.
	Unlisted = "?"
)

// The limits of a Description.
const (
	MaxEdits   = 40
	MaxSummary = 120 // in characters
)

// Edit is one setting or part of one resource that a call touched.
type Edit struct {
	// Setting is the same for every call that touches the same thing: DisableRule and PutRule share
	// "state"; Authorize and Revoke share "ingress[tcp/22 0.0.0.0/0]"; CreateTags and DeleteTags share
	// "tags[team]". Up to any "[", it is the Terraform attribute's name where that can be known,
	// with dots between nested names.
	Setting string `json:"setting"`
	Op      Op     `json:"op"`
	// Value is short, and empty when hidden, unknown or a document. A long one is cut, and has no Old.
	Value string `json:"value,omitempty"`
	Old   string `json:"old,omitempty"` // from state, where it has one that is not sensitive
	// All means that the call replaced or removed everything under Setting, named or not:
	// PutBucketTagging gives "tags" with All, beside an edit for each tag that it names.
	All bool `json:"all,omitzero"`
	// Alias is a second Setting for the same part. A security group rule is known by what it allows
	// and by its id, and a later call may give either.
	Alias string `json:"alias,omitempty"`
	// Result is what the call left the setting with. It is unknown if the record hides or omits any of it.
	Result setting.Value `json:"result,omitempty"`
	// Before is what the state held for the setting, in the same form.
	Before setting.Value `json:"before,omitempty"`
	// Input is the request's own name for the setting, if it has one. It is evidence for ranking the call.
	Input string `json:"-"`
	// Fresh means that the call would have failed had the part been there already.
	Fresh bool `json:"fresh,omitzero"`
	// Upsert means that the call would also have created the resource, had it been missing: PutRule.
	Upsert bool `json:"upsert,omitzero"`
}

// Attribute is the top-level attribute that the edit falls under: "tags" for "tags[team]".
func (e Edit) Attribute() string {
	if i := strings.IndexAny(e.Setting, ".["); i >= 0 {
		return e.Setting[:i]
	}
	return e.Setting
}

// Key tells a part from the others of its attribute: "team" for "tags[team]". A plain setting has none.
func (e Edit) Key() string {
	_, key, _ := strings.Cut(e.Setting, "[")
	return key[:max(0, strings.LastIndexByte(key, ']'))]
}

// AsInState reports whether the edit left its setting with the very value that state holds.
func (e Edit) AsInState() bool {
	if e.Result == setting.Unknown && e.Before == setting.Unknown { // as stored by a release that kept only the texts
		return e.Op == Set && e.Value != "" && e.Value == e.Old
	}
	return e.Result.Equals(e.Before)
}

// Input is one call on one resource.
type Input struct {
	Record *cloudtrail.Record
	Call   catalog.Call
	Action target.Action
	Target target.Target
	// Holder is the most specific claim as of the call, or nil.
	Holder *ownership.Claim
	// Later means that the Holder is from a state written after the call, which does not show the values before it.
	Later bool
	// Request may hold ReadRequest(Record), so that a call on many targets is read only once.
	Request *Request
	// Leads, if set, picks the edits that the summary is to begin with.
	Leads func(Edit) bool
}

// Description is what one call did to one resource.
type Description struct {
	Edits   []Edit // never empty, sorted by Setting
	Summary string // one line that starts with a verb or an attribute: "opened tcp/22 to 0.0.0.0/0"

	// Abridged means that the summary only counts some of the edits.
	Abridged bool `json:"-"`

	// The rest is evidence for ranking the call. MaxEdits does not limit it.

	Stated []Edit  // every edit, and the settings inside a new resource or a replaced block
	Rules  []Rule  // the security group rules that the call added or rewrote
	Grants []Grant // what the call's policies, permissions and ACLs allow
}
