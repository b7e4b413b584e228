package forecast

import (
	"slices"
	"strings"

	"github.com/driftledger/driftledger/internal/catalog"
	"github.com/driftledger/driftledger/internal/drift/edit"
	"github.com/driftledger/driftledger/internal/drift/ownership"
)

// ofWhole forecasts an edit to a resource that the holder is.
func (in Input) ofWhole(e edit.Edit) (NextApply, catalog.Argument) {
	a, ok := in.argument(e)
	switch {
	case in.exclusive(e):
		return Reverts, catalog.Argument{}
	case e.Attribute() == "rule" && strings.HasSuffix(in.Holder.Type, "security_group"):
		return in.ofEitherDirection(), catalog.Argument{}
	case ok && separate[a.Name] != nil && e.Key() != "":
		return in.ofInline(a), a
	case ok:
		return ofArgument(in.Holder, a, e), a
	case makes(in.Holder.Type, in.Call) && !in.addsPart(e):
		return Unknown, a
	case len(in.Call.TerraformTypes) > 0 || e.Op == edit.Add:
		return Blind, a // only other types have a say in it
	}
	return Unknown, a
}

// addsPart reports whether the edit adds what a type other than the holder's is for. A role's type
// makes such calls too, but only to clear the way for its own deletion.
func (in Input) addsPart(e edit.Edit) bool {
	return (e.Op == edit.Add || e.Key() != "") && in.Match == ownership.ByParent
}

// ofArgument says whether a plan compares an argument with what AWS has.
func ofArgument(h *ownership.Claim, a catalog.Argument, e edit.Edit) NextApply {
	path := h.Type + "." + a.Name
	_, inner, _ := strings.Cut(e.Setting, ".")
	nested, innerComputed := catalog.TerraformArgument(h.Type, a.Name+"."+inner)
	switch {
	case innerComputed && slices.Contains(h.Sets, nested.Name):
		return Reverts
	case innerComputed && (a.Required || h.Sets == nil || sets(h, a.Name)):
		return Unknown // the code may leave this one out of the block
	case a.Required || sets(h, a.Name) || plainBlocks[path]:
		return Reverts
	case a.Omitted != catalog.Kept && a.Form != catalog.Block && !leftToAWS[path]:
		return Reverts
	case h.Sets == nil:
		return Unknown
	case a.Form == catalog.Block && !innerComputed && !leftToAWS[path] && h.Type != "aws_s3_bucket" && h.Type != "aws_instance":
		return Unknown
	}
	return Blind
}

// sets reports whether the code sets an argument, under any of its names.
func sets(h *ownership.Claim, name string) bool {
	other, ok := alternatives[h.Type+"."+name]
	return slices.Contains(h.Sets, name) || ok && slices.Contains(h.Sets, other)
}

// ofInline forecasts an edit to a part that code may write either inside its whole or apart from it.
// Written inside, the list is all that there may be.
func (in Input) ofInline(a catalog.Argument) NextApply {
	h := in.Holder
	count := h.Settings[a.Name+".#"]
	apart := slices.ContainsFunc(in.parts(), func(c *ownership.Claim) bool {
		direction := c.Identifiers["type"]
		return slices.Contains(separate[a.Name], c.Type) && (c.Type != "aws_security_group_rule" || direction == a.Name)
	})
	switch {
	case plainBlocks[h.Type+"."+a.Name]:
		return Reverts
	case sets(h, a.Name) && (apart || count == "0" && a.Name != "managed_policy_arns"):
		return Unknown // a dynamic block with no elements sets nothing
	case sets(h, a.Name):
		return Reverts
	case h.Sets != nil || apart || count == "0":
		return Blind
	}
	// Without the code, rules in state that no other instance accounts for were written inside.
	// A role's policies prove less: other tools often attach them.
	return revertsIf(count != "" && h.Type != "aws_iam_role", Unknown)
}

// ofEitherDirection forecasts a rewritten rule, whose record does not say which way it points.
func (in Input) ofEitherDirection() NextApply {
	ingress, egress := in.ofInline(catalog.Argument{Name: "ingress"}), in.ofInline(catalog.Argument{Name: "egress"})
	switch {
	case ingress == egress || in.Holder.Settings["egress.#"] == "0":
		return ingress
	case in.Holder.Settings["ingress.#"] == "0":
		return egress
	}
	return Unknown
}

// parts lists the instances that are parts or settings of the holder.
func (in Input) parts() []*ownership.Claim {
	var parts []*ownership.Claim
	for _, c := range in.Neighbours {
		if c.Claim != nil && !c.Deposed && c.PartOf(in.Holder) {
			parts = append(parts, c.Claim)
		}
	}
	return parts
}

// exclusive reports whether another instance says all that the holder may have of what the edit touched.
func (in Input) exclusive(e edit.Edit) bool {
	return slices.ContainsFunc(in.parts(), func(c *ownership.Claim) bool {
		endings, known := authorities[e.Attribute()]
		switch {
		case len(c.Ignores) > 0:
			return false
		case known:
			return slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(c.Type, ending) })
		}
		return strings.HasSuffix(c.Type, "_exclusive") && makes(c.Type, in.Call)
	})
}
