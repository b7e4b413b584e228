package slack

import (
	"context"

	api "github.com/slack-go/slack"

	"github.com/driftledger/driftledger/internal/view/message"
)

// Form is a modal dialogue. Its submission carries ID as callback_id and Metadata as private_metadata.
type Form struct {
	ID            string
	Title, Submit string         // at most 24 characters each
	Metadata      string         // at most 3,000 characters
	Intro         []message.Line // shown above the inputs
	Inputs        []Input
}

// InputKind is what an Input asks for.
type InputKind uint8

// The kinds, each with the field of a submission that holds its answer.
const (
	TextInput   InputKind = iota // value
	DateInput                    // selected_date, as YYYY-MM-DD
	ChoiceInput                  // selected_option.value
)

// Input is one question of a Form. Its Name is both its block_id and its action_id.
type Input struct {
	Kind              InputKind
	Name, Label, Hint string
	Initial           string // text, a date or a choice's Value
	Optional          bool
	MaxLength         int      // of text; zero leaves Slack's 3,000
	Choices           []Choice // at most 10
}

// Choice is one answer to a ChoiceInput.
type Choice struct{ Label, Value string }

// OpenForm shows a form to the user whose action gave the trigger, which is good once, for 3 seconds.
// Its error is a *notify.Error.
func (c *Client) OpenForm(ctx context.Context, triggerID string, f Form) error {
	view := api.ModalViewRequest{Type: api.VTModal, CallbackID: f.ID, Title: plain(f.Title), Submit: plain(f.Submit), PrivateMetadata: f.Metadata}
	if len(f.Intro) > 0 {
		view.Blocks.BlockSet = append(view.Blocks.BlockSet, block(f.Intro...))
	}
	for _, in := range f.Inputs {
		question := api.NewInputBlock(in.Name, plain(in.Label), nil, in.element())
		question.Optional = in.Optional
		if in.Hint != "" {
			question.Hint = plain(in.Hint)
		}
		view.Blocks.BlockSet = append(view.Blocks.BlockSet, question)
	}
	if _, err := c.api.OpenViewContext(ctx, triggerID, view); err != nil {
		return c.describe("open a form", err)
	}
	return nil
}

func (in Input) element() api.BlockElement {
	switch in.Kind {
	case DateInput:
		picker := api.NewDatePickerBlockElement(in.Name)
		picker.InitialDate = in.Initial
		return picker
	case ChoiceInput:
		radio := api.NewRadioButtonsBlockElement(in.Name)
		for _, choice := range in.Choices {
			option := api.NewOptionBlockObject(choice.Value, plain(choice.Label), nil)
			radio.Options = append(radio.Options, option)
			if choice.Value == in.Initial {
				radio.InitialOption = option
			}
		}
		return radio
	default:
		field := api.NewPlainTextInputBlockElement(nil, in.Name)
		field.InitialValue, field.MaxLength = in.Initial, in.MaxLength
		return field
	}
}
