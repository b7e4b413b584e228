package forecast

import (
	"slices"
	"strings"

	"github.com/driftledger/driftledger/internal/catalog"
	"github.com/driftledger/driftledger/internal/drift/edit"
	"github.com/driftledger/driftledger/internal/drift/importid"
	"github.com/driftledger/driftledger/internal/drift/ownership"
	"github.com/driftledger/driftledger/internal/text/hcltext"
)

const maxStep = 600

// step says what a person should do. What would not fit is left out, since cut HCL is of no use.
func (in Input) step(e edit.Edit, next NextApply, a catalog.Argument) string {
	sentence, code := in.advice(e, next, a)
	switch {
	case code != "" && len(sentence)+len(":\n\n")+len(code) <= maxStep:
		return sentence + ":\n\n" + code
	case len(sentence) < maxStep:
		return sentence + "."
	}
	return strings.ToValidUTF8(sentence[:maxStep-len("…")], "") + "…"
}

// advice gives a sentence without its full stop, and any HCL to follow it.
func (in Input) advice(e edit.Edit, next NextApply, a catalog.Argument) (sentence, code string) {
	deleted := e.Setting == edit.Whole && e.Op == edit.Remove
	switch h := in.Holder; {
	case in.Match == ownership.Ambiguous:
		return "Several instances fit this resource. Run a plan in each of their states", ""
	case (h == nil || in.onChild()) && deleted:
		return "No state holds it, so no apply will bring it back. If it is needed, write it in code", ""
	case h == nil && e.Attribute() == "records":
		return adoption(importid.Part(in.Target.Ref, in.Call, e))
	case h == nil || in.onChild() && next == Blind:
		return adoption(importid.Resource(in.Target.Ref, in.Call))
	case next == Recreates:
		return "Apply to bring it back. To do without it, remove " + h.Address + " from the code", ""
	case next == Blind && in.ignored(e):
		return "Undo it by hand, or take " + e.Attribute() + " out of the ignore_changes of " + h.Address, ""
	case next == Blind:
		return in.blindAdvice(e, a)
	}
	lead := "Apply to undo it. To keep it, "
	if next == Unknown {
		lead = "Run a plan to see whether an apply undoes it. To keep it, "
	}
	switch address := in.Holder.Address; {
	case e.Attribute() == "tags" && e.Op == edit.Remove && e.Key() != "":
		return lead + "take the tag " + hcltext.Quote(e.Key()) + " out of " + address, ""
	case a.Name == "tags":
		return lead + "add it to the tags of " + address, assignment(e, a)
	case a.Name == "":
		return lead + "make the same change in the code of " + address, ""
	case separate[a.Name] != nil && e.Key() != "":
		return lead + "make the same change to " + hcltext.Quote(e.Key()) + " under " + a.Name + " in " + address, ""
	default:
		return lead + "change " + a.Name + " in " + address, assignment(e, a)
	}
}

// blindAdvice prefers a resource of the part's own to an argument of the whole, as the provider does.
func (in Input) blindAdvice(e edit.Edit, a catalog.Argument) (sentence, code string) {
	part := importid.Part(in.Target.Ref, in.Call, e)
	inline := a.Name == "" || separate[a.Name] != nil
	switch {
	case e.Op != edit.Remove && !unread(in.Holder, e) && (part.ID != "" || inline && (part.Type != "" || e.Op == edit.Add)):
		return adoption(part)
	case inline:
		return "No plan will see this. Undo it by hand, or close the finding with a reason", ""
	}
	return "The code leaves " + a.Name + " to AWS. Undo the change by hand, or set it in " + in.Holder.Address, assignment(e, a)
}

func adoption(i importid.Import) (sentence, code string) {
	const lead = "No state holds it. Undo it by hand, or "
	switch {
	case i.Type == "":
		return lead + "write it in code and import it (its Terraform type is not known)", ""
	case i.ID == "":
		return lead + "import it as " + i.Type + " (its import id is not known: see the provider's page for the type)", ""
	}
	return lead + "import it", i.Block()
}

// assignment writes the edit as code, or gives "" if the record does not have its value whole.
func assignment(e edit.Edit, a catalog.Argument) string {
	value := e.Value
	if value == "" || e.Op == edit.Remove || strings.HasSuffix(value, "…") || strings.Contains(e.Key(), "…") {
		return ""
	}
	if slices.Contains([]string{"enabled", "disabled"}, value) { // the call's verb, in the edit's own words
		switch {
		case a.Form == catalog.Number && value == "enabled":
			value = "true"
		case a.Form == catalog.Number:
			value = "false"
		case a.Name == "state":
			value = strings.ToUpper(value)
		}
	}
	_, inner, nested := strings.Cut(e.Setting, ".")
	switch {
	case a.Form == catalog.Map && e.Key() != "":
		return hcltext.Quote(e.Key()) + " = " + hcltext.Quote(value)
	case a.Form == catalog.Number && (hcltext.Literal(value) == value || e.Old != ""):
		return a.Name + " = " + hcltext.Literal(value)
	case a.Form == catalog.String && (e.Key() == "" || e.Attribute() != a.Name):
		return a.Name + " = " + hcltext.Quote(value)
	case a.Form == catalog.Block && nested && e.Old != "" && !strings.ContainsAny(inner, ".["): // state vouches for the inner name
		return a.Name + " {\n  " + inner + " = " + hcltext.Literal(value) + "\n}"
	}
	return ""
}
