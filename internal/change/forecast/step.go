package forecast

import (
	"strings"

	"github.com/driftledger/driftledger/internal/base/text/hcltext"
	"github.com/driftledger/driftledger/internal/change/importid"
)

// Action is what a person should do about a setting.
type Action string

// The actions.
const (
	ApplyToUndo      Action = "apply_to_undo"     // or change the code to keep it
	ApplyToRestore   Action = "apply_to_restore"  // or take the instance out of the code
	RunPlan          Action = "run_plan"          // to see whether an apply undoes it
	AwaitWindow      Action = "await_window"      // the change is pending, which no plan shows
	AwaitRepair      Action = "await_repair"      // the wanted value is pending
	PlanEachState    Action = "plan_each_state"   // several instances fit
	AvoidReplacement Action = "avoid_replacement" // before an apply destroys the resource
	MatchInCode      Action = "match_in_code"     // it cannot be undone
	ConfirmCode      Action = "confirm_code"      // the code has the value, and nothing shows that it is merged
	ConfirmPart      Action = "confirm_part"      // likewise, the code has a block for the part
	ConfirmRemoval   Action = "confirm_removal"   // likewise, the code has dropped what was deleted
	RevertCode       Action = "revert_code"       // the change is to be undone, and the code has it
	SetInCode        Action = "set_in_code"       // the code leaves it to AWS
	StopIgnoring     Action = "stop_ignoring"
	ImportIt         Action = "import"
	WriteInCode      Action = "write_in_code" // it was deleted, and no state held it
	UndoByHand       Action = "undo_by_hand"
	// AsStored is a step that format 1 of the ledger kept only as words.
	AsStored Action = "as_stored"
)

// Adopts reports whether the code has taken the change in, so that all that is left is to apply it.
func (a Action) Adopts() bool { return a == ConfirmCode || a == ConfirmPart || a == ConfirmRemoval }

// Step is what a person should do next. The zero Step is none.
type Step struct {
	Action Action `json:"action"`
	// Address is the instance whose code decides the setting. That may be another than the resource's
	// own: an *_exclusive resource is the one that undoes an addition.
	Address  string `json:"address,omitempty"`
	Argument string `json:"argument,omitempty"`
	Key      string `json:"key,omitempty"` // of a tag, a rule or another part of the argument
	// Value is the current one, if it can be written as code. Bare marks a number or a boolean.
	Value   string          `json:"value,omitempty"`
	Bare    bool            `json:"bare,omitzero"`
	Removed bool            `json:"removed,omitzero"`
	Import  importid.Import `json:"import,omitzero"`

	// Words and HCL are those of an AsStored step.
	Words string `json:"words,omitempty"`
	HCL   string `json:"hcl,omitempty"`
}

// String gives the sentence and then, after a blank line, any code.
func (s Step) String() string {
	if code := s.Code(); code != "" {
		return s.Sentence() + "\n\n" + code
	}
	return s.Sentence()
}

// Sentence puts the step into words. It ends in a colon if Code follows it.
func (s Step) Sentence() string {
	switch {
	case s.Action == "" || s.Action == AsStored:
		return s.Words
	case s.Code() != "":
		return s.advice() + ":"
	case s.pastes() && s.sharesCode():
		return s.advice() + ". Other instances may share that code, so let Keep or driftledger fix write the patch."
	}
	return s.advice() + "."
}

const confirming = "Apply it, or submit a plan of the default branch, to close the finding"

func (s Step) advice() string {
	switch s.Action {
	case ApplyToUndo:
		return "Apply to undo it. To keep it, " + s.keeping()
	case ApplyToRestore:
		return "Apply to bring it back. To do without it, remove " + s.Address + " from the code"
	case RunPlan:
		return "Run a plan to see whether an apply undoes it. To keep it, " + s.keeping()
	case AwaitWindow:
		return "It waits for a maintenance window, and no plan shows it until then. To keep it, " + s.keeping()
	case AwaitRepair:
		return "The repair waits for a maintenance window. Once that has passed, submit a plan to show that it took effect"
	case PlanEachState:
		return "Several instances fit this resource. Run a plan in each of their states"
	case AvoidReplacement:
		return "Do not apply yet, or " + s.Address + " is destroyed and made again. Undo the change by hand, or " + s.keeping()
	case MatchInCode:
		return "AWS cannot undo this, so " + s.keeping()
	case ConfirmCode:
		return "The code of " + s.Address + " already has this value. " + confirming
	case ConfirmPart:
		return "The code now has a block for this part of " + s.Address + ". Apply it to close the finding"
	case ConfirmRemoval:
		return "The code no longer has " + s.Address + ". " + confirming
	case RevertCode:
		return "To undo it, first change the code of " + s.Address + " back"
	case SetInCode:
		return "The code leaves " + s.Argument + " to AWS. Undo the change by hand, or set it in " + s.Address
	case StopIgnoring:
		return "Undo it by hand, or take " + s.Argument + " out of the ignore_changes of " + s.Address
	case ImportIt:
		if s.Address != "" {
			return "No state holds this part of " + s.Address + ". Undo it by hand, or " + s.importing()
		}
		return "No state holds it. Undo it by hand, or " + s.importing()
	case WriteInCode:
		return "No state holds it, so no apply will bring it back. If it is needed, write it in code"
	default:
		return "No plan will see this. Undo it by hand, or close the finding with a reason"
	}
}

func (s Step) keeping() string {
	switch {
	case s.Argument == "tags" && s.Key != "" && s.Removed:
		return "take the tag " + hcltext.Quote(s.Key) + " out of " + s.Address
	case s.Argument == "tags":
		return "add it to the tags of " + s.Address
	case s.Argument == "":
		return "make the same change in the code of " + s.Address
	case s.Key != "" && s.Value == "":
		return "make the same change to " + hcltext.Quote(s.Key) + " under " + s.Argument + " in " + s.Address
	}
	return "change " + s.Argument + " in " + s.Address
}

func (s Step) importing() string {
	switch i := s.Import; {
	case i.Type == "":
		return "write it in code and import it (its Terraform type is not known)"
	case i.ID == "":
		return "import it as " + i.Type + " (its import id is not known: see the provider's page for the type)"
	}
	return "import it"
}

// Code gives the HCL to paste, if there is any.
func (s Step) Code() string {
	switch {
	case s.Action == AsStored:
		return s.HCL
	case s.Action == ImportIt:
		return s.Import.Block()
	case !s.pastes() || s.sharesCode():
		return ""
	case s.Key != "":
		return hcltext.Quote(s.Key) + " = " + hcltext.Quote(s.Value)
	case s.Bare:
		return assignment(s.Argument, hcltext.Literal(s.Value))
	}
	return assignment(s.Argument, hcltext.Quote(s.Value))
}

// pastes reports whether the step has a value to put in the code.
func (s Step) pastes() bool {
	return s.Value != "" && s.Action != ConfirmCode && s.Action != StopIgnoring && !strings.Contains(s.Key, "…")
}

// sharesCode reports whether the resource is in a module or has an index. A value pasted there would reach its siblings too.
func (s Step) sharesCode() bool {
	return strings.HasPrefix(s.Address, "module.") || strings.HasSuffix(s.Address, "]")
}

// assignment sets a dotted argument, inside the blocks that lead to it.
func assignment(argument, value string) string {
	block, inner, nested := strings.Cut(argument, ".")
	if !nested {
		return argument + " = " + value
	}
	return block + " {\n  " + strings.ReplaceAll(assignment(inner, value), "\n", "\n  ") + "\n}"
}
