package slack

import (
	"fmt"

	api "github.com/slack-go/slack"
	"github.com/slack-go/slack/slackutilsx"

	"github.com/driftledger/driftledger/internal/view/message"
)

// longestText is the most that chat.update takes as a message's text.
const longestText = 4000

// notification is the headline, escaped. It is cut to fit even if each character is escaped as five.
func notification(m message.Message) string {
	text := m.Headline.String()
	if len(slackutilsx.EscapeMessage(text)) > longestText {
		text = fmt.Sprintf("%.*s…", longestText/5-1, text)
	}
	return slackutilsx.EscapeMessage(text)
}

func options(m message.Message) []api.MsgOption {
	return []api.MsgOption{
		api.MsgOptionBlocks(blocks(m)...),
		api.MsgOptionText(notification(m), false),
		api.MsgOptionDisableMarkdown(),
		api.MsgOptionParse(false),
		api.MsgOptionDisableLinkUnfurl(),
		api.MsgOptionDisableMediaUnfurl(),
	}
}

// blocks gives rich text, in which Slack parses no markup. Each paragraph and row of buttons is a block.
func blocks(m message.Message) []api.Block {
	blocks := []api.Block{block(m.Headline)}
	for i, paragraph := range m.Paragraphs {
		blocks = append(blocks, block(paragraph...))
		var row []api.BlockElement
		for _, b := range m.Buttons[i] {
			row = append(row, api.NewButtonBlockElement(b.Action, b.Value, plain(b.Label)))
		}
		if len(row) > 0 {
			blocks = append(blocks, api.NewActionBlock("", row...))
		}
	}
	return blocks
}

func plain(text string) *api.TextBlockObject {
	return api.NewTextBlockObject(api.PlainTextType, text, false, false)
}

// block gives each run of lines a section, or a code block.
func block(lines ...message.Line) api.Block {
	var parts []api.RichTextElement
	for len(lines) > 0 {
		n := 1
		for n < len(lines) && listing(lines[n]) == listing(lines[0]) {
			n++
		}
		if listing(lines[0]) {
			parts = append(parts, &api.RichTextPreformatted{Type: api.RTEPreformatted, Elements: elements(lines[:n])})
		} else {
			parts = append(parts, api.NewRichTextSection(elements(lines[:n])...))
		}
		lines = lines[n:]
	}
	return api.NewRichTextBlock("", parts...)
}

func listing(l message.Line) bool { return len(l) > 0 && l[0].Listing }

func elements(lines []message.Line) []api.RichTextSectionElement {
	var all []api.RichTextSectionElement
	for i, line := range lines {
		if i > 0 {
			all = append(all, element(message.Span{Text: "\n"}))
		}
		for _, span := range line {
			if span.Text != "" || span.User != "" { // Slack refuses an empty element
				all = append(all, element(span))
			}
		}
	}
	return all
}

func element(s message.Span) api.RichTextSectionElement {
	var style *api.RichTextSectionTextStyle
	if s.Bold || s.Code || s.Strike {
		style = &api.RichTextSectionTextStyle{Bold: s.Bold, Code: s.Code, Strike: s.Strike}
	}
	switch {
	case s.User != "":
		return api.NewRichTextSectionUserElement(s.User, style)
	case s.URL != "":
		return api.NewRichTextSectionLinkElement(s.URL, s.Text, style)
	}
	return api.NewRichTextSectionTextElement(s.Text, style)
}
