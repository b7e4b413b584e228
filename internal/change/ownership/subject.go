package ownership

import (
	"slices"
	"strings"

	"github.com/driftledger/driftledger/internal/catalog"
	"github.com/driftledger/driftledger/internal/change/target"
	"github.com/driftledger/driftledger/internal/terraform"
)

// joiner answers one question. It indexes the record only if a candidate calls for that.
type joiner struct {
	Question
	asked, answered *mentions
}

func newJoiner(q Question) joiner {
	j := joiner{Question: q}
	// Application Auto Scaling shares EC2 Auto Scaling's event source, and the names of some of its calls.
	if q.Call.Prefix == "autoscaling" && j.request().fields["servicenamespace"] {
		j.Call = catalog.Lookup("application-autoscaling", q.Call.Name)
	}
	return j
}

func (j *joiner) request() *mentions {
	if j.asked == nil {
		j.asked = newMentions(j.Record.Request)
	}
	return j.asked
}

func (j *joiner) response() *mentions {
	if j.answered == nil {
		j.answered = newMentions(j.Record.Response)
	}
	return j.answered
}

// calls reports whether Terraform makes this call for a type.
func (j *joiner) calls(typ string) bool { return makes(j.Call, typ) }

func makes(call catalog.Call, typ string) bool {
	name := shapeOf(typ).name
	return slices.ContainsFunc(call.TerraformTypes, func(c catalog.Caller) bool { return c.Type == name })
}

// alters reports whether the call changes in place what Terraform only creates and deletes: ReplaceNetworkAclEntry.
func (j *joiner) alters(typ string) bool {
	if !slices.Contains([]string{"Modify", "Replace", "Update"}, j.Call.Verb) {
		return false
	}
	return makes(catalog.Lookup(j.Call.Service, "Create"+j.Call.Noun), typ) || makes(catalog.Lookup(j.Call.Service, "Put"+j.Call.Noun), typ)
}

// instances finds the claims that are of the very resource that ref names.
func (j *joiner) instances(ref target.Ref, candidates []Candidate) []fit {
	var fits []fit
	for _, c := range candidates {
		same := c.hasARN(ref)
		if !same && !j.is(c.Claim, ref) || j.otherRevision(c.Claim, ref) {
			continue
		}
		if f, ok := j.scope(c, ref); ok {
			f.rank.id, f.rank.caller = same, j.calls(c.Type)
			if ref.ARN == "" && !isARN(c.ID) { // what goes by name, ahead of what goes by ARN
				f.rank.words = 1
			}
			if c.ID == ref.Name && target.Generated(c.ID) { // an association, ahead of the address that records its id
				f.rank.words++
			}
			f.sure = f.sure || same
			fits = append(fits, f)
		}
	}
	return j.withoutSiblings(best(fits))
}

// scope checks that a claim is in ref's account and region.
func (j *joiner) scope(c Candidate, ref target.Ref) (fit, bool) {
	generated := target.Generated(ref.Name)
	unique := generated || isBucket(ref) || sameARN(c.ARN, ref.ARN)
	sameAccount := c.Account == j.account(ref)
	if c.Account != "" && !sameAccount && !unique {
		return fit{}, false
	}
	// A generated id outweighs a region that was only assumed, but not one that an ARN states.
	if c.Region != "" && ref.Region != "" && c.Region != ref.Region && (!unique || parseARN(c.ARN).region != "") {
		return fit{}, false
	}
	return fit{Candidate: c, sure: sameAccount || unique, rank: rank{account: sameAccount, current: !c.Deposed}}, true
}

// is reports whether a claim has ref's name, service and kind, and is within the same whole.
func (j *joiner) is(c *Claim, ref target.Ref) bool {
	if !c.Named(ref) {
		return false
	}
	if target.Generated(ref.Name) {
		return true
	}
	if !c.isWithin(ref.Within) || otherForm(c.ARN, ref.ARN) {
		return false
	}
	return j.ofKind(c, ref) && j.namesWholes(c, ref) && !j.namesake(c, ref)
}

func (c *Claim) isWithin(within string) bool {
	if within == "" {
		return true
	}
	name := short(within)
	for _, value := range c.Identifiers {
		if short(value) == name {
			return true
		}
	}
	return strings.Contains(c.ARN+"/", within+"/") || inARN(c.ARN, name) || len(c.Wholes) == 0 && c.ARN == ""
}

func (j *joiner) ofKind(c *Claim, ref target.Ref) bool {
	calls := j.calls(c.Type)
	if shapeOf(c.Type).accountSetting { // they all have the account's name
		return calls || j.alters(c.Type)
	}
	if !calls && shapeOf(c.Type).prefix != ref.Prefix && parseARN(c.ARN).service != ref.Prefix {
		return false
	}
	isWhole := func(t catalog.Caller) bool {
		return slices.Contains(shapeOf(t.Type).wholeTypes(), shapeOf(c.Type).name)
	}
	kind := catalog.KindOf(c.ARN)
	if ref != j.Target.Ref && kind != j.Target.Kind && slices.ContainsFunc(j.Call.TerraformTypes, isWhole) {
		return true // the callers are the parts' types, not the parent's
	}
	if kind != "" && ref.Kind != "" {
		// A type calls for its neighbours too: a cluster modifies its instances.
		return kind == ref.Kind || calls && ref == j.Target.Ref && endAlike(j.Call.Name, c.Type)
	}
	if ref.Kind != "" && strings.HasSuffix(Squash(c.Type), Squash(ref.Kind)) {
		return true
	}
	// An awscc type may be one that the AWS provider lacks, so that the catalog knows none of its calls.
	named := terraform.IsCloudControl(c.Type) && endAlike(j.Call.Name, c.Type)
	return ref == j.Target.Ref && (calls || named || j.aboutPartOf(c.Type))
}

// endAlike reports whether a call's noun ends a type's name: ModifyDBSubnetGroup and aws_db_subnet_group.
func endAlike(call, typ string) bool {
	w := callWords.Get(call, words)
	return len(w) > 1 && strings.HasSuffix(Squash(typ), strings.Join(w[1:], ""))
}

// namesWholes vetoes a claim of another whole than the record's: the service "api" of another cluster.
func (j *joiner) namesWholes(c *Claim, ref target.Ref) bool {
	s := shapeOf(c.Type)
	for _, attribute := range s.optional {
		if value := c.Identifiers[attribute]; value != "" && j.request().contradicts(attribute, value) {
			return false
		}
	}
	if s.overridden { // such a part's own name is unique, except within what its ARN gives
		a, _ := catalog.ParseARN(c.ARN)
		return implied(a.Within) || j.occurs(a.Within, ref)
	}
	for _, attribute := range c.Wholes {
		value := c.Identifiers[attribute]
		if !implied(value) && !j.occurs(value, ref) || j.request().contradicts(attribute, value) {
			return false
		}
	}
	return true
}

func (j *joiner) occurs(value string, ref target.Ref) bool {
	name := short(value)
	if name == short(ref.Within) {
		return true
	}
	if name == ref.Name { // once is only the resource's own name
		return len(j.request().find(name)) > 1
	}
	return inARN(ref.ARN, name) || len(j.request().find(value)) > 0 || len(j.response().find(value)) > 0
}

// implied reports whether a call can leave out a value.
func implied(value string) bool {
	return value == "" || value == "default" || short(value) == "default"
}
