package finding

import (
	"cmp"
	"fmt"
	"net/mail"
	"slices"
	"strings"
	"time"

	"github.com/driftledger/driftledger/internal/change/severity"
)

// Verb is what a person does about a finding.
type Verb string

// The verbs.
const (
	Acknowledge      Verb = "acknowledge"
	Take             Verb = "take"
	RequestException Verb = "request_exception"
	Approve          Verb = "approve"
	MarkReviewed     Verb = "review"
	Close            Verb = "close"
	Reopen           Verb = "reopen" // takes back a Close
	Undo             Verb = "undo"   // the changes are not wanted, so an apply may overwrite them
	Keep             Verb = "keep"   // the code is to follow the changes
)

// Scope is what an exception covers.
type Scope string

// The scopes.
const (
	TheseChanges Scope = "changes"  // those made when it was asked for; another reopens the finding
	TheResource  Scope = "resource" // any change to the resource, until it expires
)

// LongestException bounds an exception, so that none is for ever.
const LongestException = 366 * 24 * time.Hour

// Decision is one action on a finding: who, when and why.
type Decision struct {
	Finding string    `json:"finding"`
	Verb    Verb      `json:"verb"`
	By      string    `json:"by"`
	At      time.Time `json:"at"`
	Reason  string    `json:"reason,omitempty"`
	// Via is "slack" or "cli". Only Slack vouches for By.
	Via string `json:"via"`
	// Identity is the AWS ARN of whoever ran the command, if the ledger is a DynamoDB table.
	Identity string `json:"identity,omitempty"`
	// Config is the hash of the configuration that the decision was checked under. The ledger has its text.
	Config string `json:"config_hash,omitempty"`
	// EventID is that of the emergency change that a review is of. Finding is empty if that change is in none.
	// A review from format 1 of the ledger has none, and is of all that its finding then had.
	EventID string `json:"event_id,omitempty"`
	// Owner, Scope and Until are the terms of an exception that is asked for. Owner is By unless given.
	Owner string    `json:"owner,omitempty"`
	Scope Scope     `json:"scope,omitempty"`
	Until time.Time `json:"until,omitzero"`
	// Terms, if set on an approval, is the Fingerprint of the request that the approver read.
	Terms string `json:"terms,omitempty"`
	// Link, if set on a Keep, is the URL of the pull request that makes the code keep the changes.
	Link string `json:"link,omitempty"`
	// Seen is how many changes the finding had when an Undo, an approval or a Close was decided. Format 1 of the ledger does not say.
	Seen *int `json:"seen,omitzero"`
	// Covers is the drift that the finding had when an Undo was chosen. Format 1 of the ledger does not say.
	Covers []DriftedValue `json:"covers,omitempty"`
}

// missed reports whether a finding has a change that was made before the decision, but recorded after it.
func (d *Decision) missed(f *Finding) bool { return d.Seen != nil && f.Changes > *d.Seen }

// Typed reports whether By is only what someone typed.
func (d Decision) Typed() bool { return d.Via != "slack" }

// Exception lets a resource stay out of line until a date.
type Exception struct {
	Owner       string    `json:"owner"`
	Reason      string    `json:"reason"`
	Scope       Scope     `json:"scope"`
	Until       time.Time `json:"until"`
	RequestedBy string    `json:"requested_by"`
	ApprovedBy  string    `json:"approved_by,omitempty"`
	ApprovedAt  time.Time `json:"approved_at,omitzero"`
	// Renewals counts the exceptions that the resource had before this one.
	Renewals int `json:"renewals,omitzero"`
}

// Fingerprint differs whenever the terms do.
func (x *Exception) Fingerprint() string {
	return Fingerprint(x.Owner, x.Reason, string(x.Scope), string(At(x.Until)), x.RequestedBy)
}

// Approvers reports whether the configuration lets a person approve an exception for an owner's resources.
type Approvers func(owner, person string) bool

// A Refusal says why a decision cannot be taken, in words fit to show whoever tried.
type Refusal string

func (r Refusal) Error() string { return string(r) }

// Bars reports whether whoever made one of a finding's changes may not take a decision of this verb on it.
func (v Verb) Bars(change *Alert) bool {
	return v == Approve || v == MarkReviewed || v == Close && change.Severity >= severity.High
}

// Check refuses a decision that the rules forbid, and reports whether it would alter anything.
// actors holds everyone whom the verb Bars.
func (d Decision) Check(f Finding, actors []string, may Approvers) (alters bool, err error) {
	needsReason := d.Verb == Close || d.Verb == Reopen || d.Verb == RequestException || d.Verb == MarkReviewed
	switch {
	case strings.TrimSpace(d.By) == "":
		return false, Refusal("a decision needs the name of the person who takes it")
	case needsReason && strings.TrimSpace(d.Reason) == "":
		return false, Refusal("give a reason")
	case d.Verb == MarkReviewed && f.Review == nil:
		return false, Refusal("this finding awaits no review")
	case d.Verb == MarkReviewed && d.among(actors):
		return false, Refusal("you made a change in this finding, so someone else must review it")
	case d.Verb == MarkReviewed:
		return f.Review.By == "", nil
	case d.Verb == Reopen && f.Status == Reconciled && f.How != Manual:
		return false, Refusal("evidence closed this finding, and only a close by hand can be taken back")
	case d.Verb == Reopen:
		return f.Status == Reconciled, nil
	case f.Status == Reconciled && d.Verb == Close:
		return false, nil
	case f.Status == Reconciled && f.How == Manual:
		return false, Refusal("this finding is already reconciled, by hand: to take that back, run `driftledger finding reopen " + f.ID + " --reason TEXT`")
	case f.Status == Reconciled:
		return false, Refusal("this finding is already reconciled")
	}
	switch d.Verb {
	case Acknowledge:
		return f.Status == Open, nil
	case Take:
		return !SamePerson(f.Assignee, d.By), nil
	case RequestException:
		return d.checkRequest(f)
	case Approve:
		return d.checkApproval(f, actors, may)
	case Undo:
		return d.checkUndo(f, may)
	case Keep:
		return f.Undo != nil || d.Link != "" && d.Link != f.PullRequest, nil
	case Close:
		if d.among(actors) {
			return false, Refusal("you made a high or critical change in this finding, so someone else must close it")
		}
		return true, nil
	default:
		return false, Refusal(fmt.Sprintf("there is no action %q", d.Verb))
	}
}

// checkUndo lets only the people behind an exception give up what it protects.
func (d Decision) checkUndo(f Finding, may Approvers) (bool, error) {
	if f.Undo != nil {
		return false, nil
	}
	if e := f.Exception; f.AsOf(d.At).Status == Excepted && !SamePerson(d.By, e.Owner) && !SamePerson(d.By, e.RequestedBy) && !may(f.Resource.Owner, d.By) {
		return false, Refusal("an exception protects this change: ask its owner, " + e.Owner + ", or an approver to choose Undo")
	}
	return true, nil
}

func (d Decision) checkRequest(f Finding) (bool, error) {
	terms := d.terms()
	switch {
	case terms.Scope != TheseChanges && terms.Scope != TheResource:
		return false, Refusal(fmt.Sprintf("an exception's scope is %s or %s", TheseChanges, TheResource))
	case !d.Until.After(d.At):
		return false, Refusal("an exception must expire in the future")
	case d.Until.Sub(d.At) > LongestException:
		return false, Refusal("an exception may last a year at most")
	}
	same := func(e *Exception) bool {
		return e != nil && e.Until.Equal(terms.Until) && e.Scope == terms.Scope && e.Reason == terms.Reason && e.RequestedBy == d.By
	}
	return !same(f.Request) && (f.Status != Excepted || !same(f.Exception)), nil
}

func (d Decision) checkApproval(f Finding, actors []string, may Approvers) (bool, error) {
	switch {
	case f.Request == nil && f.Status == Excepted:
		return false, nil
	case f.Request == nil:
		return false, Refusal("no exception awaits approval: ask for one first")
	case d.Terms != "" && d.Terms != f.Request.Fingerprint():
		return false, Refusal("the request has changed since it was shown to you: read it again")
	case !f.Request.Until.After(d.At):
		return false, Refusal("the exception that was asked for has already expired: ask again")
	case MayBe(d.By, d.Identity, f.Request.RequestedBy):
		return false, Refusal("you asked for this exception, so someone else must approve it")
	case MayBe(d.By, d.Identity, f.Request.Owner):
		return false, Refusal("you answer for this exception, so someone else must approve it")
	case d.among(actors):
		return false, Refusal("you made a change in this finding, so someone else must approve it")
	case !may(f.Resource.Owner, d.By):
		return false, Refusal(d.By + " is not among the configuration's approvers: list who may approve under `approvers`")
	}
	return true, nil
}

func (d Decision) among(people []string) bool {
	return slices.ContainsFunc(people, func(person string) bool { return MayBe(d.By, d.Identity, person) })
}

func (d Decision) terms() Exception {
	return Exception{Owner: cmp.Or(d.Owner, d.By), Reason: d.Reason, Scope: cmp.Or(d.Scope, TheseChanges), Until: d.Until.UTC(), RequestedBy: d.By}
}

// SamePerson reports whether two names may be one person's, who then cannot approve their own request.
// It takes an IAM user "dana" for dana@example.com, since Slack knows people by e-mail.
func SamePerson(a, b string) bool {
	a, b = bareName(a), bareName(b)
	localA, _, mailA := strings.Cut(a, "@")
	localB, _, mailB := strings.Cut(b, "@")
	return strings.EqualFold(a, b) || mailA != mailB && strings.EqualFold(localA, localB)
}

// bareName gives dana@example.com for "Dana <dana@example.com>", as git spells a person.
func bareName(name string) string {
	if address, err := mail.ParseAddress(name); err == nil {
		return address.Address
	}
	return strings.TrimSpace(name)
}

// MayBe reports whether someone who gives a name may be a person: by that name, or by the user or the
// session in their AWS identity, which is an ARN or empty.
func MayBe(name, identity, person string) bool {
	last := strings.LastIndexByte(identity, '/')
	return SamePerson(name, person) || last >= 0 && SamePerson(identity[last+1:], person)
}
