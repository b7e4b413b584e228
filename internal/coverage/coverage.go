// Package coverage measures how much of the live estate Terraform manages, and lists where the
// inventory, the states and the code disagree.
package coverage

import (
	"time"

	"github.com/driftledger/driftledger/internal/finding"
)

// Class is how a live resource stands to Terraform.
type Class string

// The classes. Only Managed and Unmanaged count towards coverage.
const (
	Managed    Class = "managed"     // a state holds it
	Unmanaged  Class = "unmanaged"   // nothing accounts for it
	Child      Class = "child"       // it comes and goes with another resource
	AWSDefault Class = "aws_default" // AWS made it unasked
	OtherTool  Class = "other_tool"  // CloudFormation or another tool manages it
	Excluded   Class = "excluded"    // it has an approved exclusion that is not due for review
)

// Item is one live resource. The State and Address of a child are its parent's.
type Item struct {
	ARN         string        `json:"arn"`
	ID          string        `json:"id"`
	Type        string        `json:"type"` // the IAM resource type: "role", "security-group"
	Service     string        `json:"service"`
	Account     string        `json:"account"`
	Region      string        `json:"region"`
	Owner       string        `json:"owner"`
	Unowned     bool          `json:"no_clear_owner,omitzero"` // Owner is only the default, or there is none
	Class       Class         `json:"class"`
	State       string        `json:"state"`
	Address     string        `json:"address"`
	Reason      string        `json:"reason"`
	Stake       finding.Class `json:"stake"`
	Creator     string        `json:"creator,omitempty"`
	Created     time.Time     `json:"created,omitzero"`
	OpenFinding bool          `json:"open_finding,omitzero"` // excepted or not
	Decision    *Disposition  `json:"decision,omitempty"`
}

// Figures count resources by class. Drifted are those of Managed with an unreconciled finding.
type Figures struct {
	Managed    int `json:"managed"`
	Drifted    int `json:"drifted"`
	Unmanaged  int `json:"unmanaged"`
	Child      int `json:"child"`
	AWSDefault int `json:"aws_default"`
	OtherTool  int `json:"other_tool"`
	Excluded   int `json:"excluded"`
	// Coverage is Managed over Managed and Unmanaged, and Effective leaves Drifted out of the
	// numerator. Both are nil when there is nothing to divide by.
	Coverage  *float64 `json:"coverage"`
	Effective *float64 `json:"effective_coverage"`
}

// Place is one region of one account. Region is empty for its global resources.
type Place struct {
	Account string `json:"account"`
	Region  string `json:"region"`
	Figures
	// Ungoverned says why nothing governs its resources, if that is so.
	Ungoverned string `json:"ungoverned,omitempty"`
}

// Snapshot is the figures of one measurement. Resources with no region are under "global" in
// ByRegion, and an account or owner that is not known is "unknown".
type Snapshot struct {
	Time      time.Time          `json:"time"`
	Source    string             `json:"source"`
	Blind     string             `json:"blind"` // what the source cannot see
	Partial   string             `json:"partial,omitempty"`
	Total     Figures            `json:"total"`
	ByAccount map[string]Figures `json:"by_account"`
	ByRegion  map[string]Figures `json:"by_region"`
	ByService map[string]Figures `json:"by_service"`
	ByOwner   map[string]Figures `json:"by_owner"`
	ByStake   map[string]Figures `json:"by_stake"`
	Places    []Place            `json:"places"`
	Backlog   []Item             `json:"backlog"` // the first of Result.Ranked
	// Disagreed counts the disagreements of each kind that has any.
	Disagreed map[Kind]int `json:"disagreed"`
	// Examples holds the first few disagreements of each kind.
	Examples map[Kind][]Disagreement `json:"disagreed_examples,omitempty"`
	// Unowned counts the resources with no clear owner. ByOwner has them under the default owner.
	Unowned Figures `json:"no_clear_owner"`
	// Unlisted counts what the states hold in each account of which the inventory lists nothing. No figure covers those.
	Unlisted map[string]int `json:"unlisted_accounts,omitempty"`
	// Trimmed reports that Save left out the smallest groups, or the end of the backlog, to fit.
	Trimmed bool `json:"trimmed,omitzero"`
}

// Kind is a way in which the sources disagree. What is live but in no state is Unmanaged.
type Kind string

// The kinds.
const (
	Gone        Kind = "gone"
	TwoStates   Kind = "two_states"
	NoCode      Kind = "no_code"
	StaleState  Kind = "stale_state"
	MissingTags Kind = "missing_tags"
	TagSpelling Kind = "tag_spelling"
)

// Kinds lists every kind, the most pressing first.
func Kinds() []Kind { return []Kind{TwoStates, Gone, NoCode, StaleState, MissingTags, TagSpelling} }

// Title names the kind for a reader.
func (k Kind) Title() string {
	return map[Kind]string{
		Gone:        "In state but gone",
		TwoStates:   "In two states at once",
		NoCode:      "In state with no code",
		StaleState:  "States that no pipeline has touched for months",
		MissingTags: "Lacking required tags",
		TagSpelling: "Tags spelt inconsistently",
	}[k]
}

// Disagreement is one resource, or one state, on which the sources disagree.
type Disagreement struct {
	Kind    Kind   `json:"kind"`
	ARN     string `json:"arn,omitempty"`
	State   string `json:"state,omitempty"`
	Address string `json:"address,omitempty"`
	Detail  string `json:"detail"`
}
