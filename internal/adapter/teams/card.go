package teams

import (
	"regexp"
	"strings"

	"github.com/driftledger/driftledger/internal/view/message"
)

type envelope struct {
	Type        string       `json:"type"`
	Attachments []attachment `json:"attachments"`
}

type attachment struct {
	ContentType string  `json:"contentType"`
	ContentURL  *string `json:"contentUrl"` // null, as the trigger's schema has it
	Content     card    `json:"content"`
}

type card struct {
	Schema  string          `json:"$schema"`
	Type    string          `json:"type"`
	Version string          `json:"version"`
	Body    []richTextBlock `json:"body"`
	Teams   layout          `json:"msteams"`
}

// layout declares no entities, without which nothing in a card is a mention.
type layout struct {
	Width string `json:"width"`
}

// A richTextBlock holds all text, because a TextBlock or a FactSet would read it as Markdown.
type richTextBlock struct {
	Type      string    `json:"type"`
	Spacing   string    `json:"spacing"`
	Separator bool      `json:"separator,omitzero"`
	Inlines   []textRun `json:"inlines"`
}

type textRun struct {
	Type          string   `json:"type"`
	Text          string   `json:"text"`
	Weight        string   `json:"weight,omitempty"`
	FontType      string   `json:"fontType,omitempty"`
	Strikethrough bool     `json:"strikethrough,omitzero"`
	SelectAction  *openURL `json:"selectAction,omitzero"`
}

type openURL struct {
	Type string `json:"type"`
	URL  string `json:"url"`
}

// envelopeOf leaves out a message's buttons: a workflow has nowhere to send a press.
func envelopeOf(m message.Message) envelope {
	body := []richTextBlock{blockOf(m.Headline)}
	for _, paragraph := range m.Paragraphs {
		for i, line := range paragraph {
			block := blockOf(line)
			if i == 0 {
				block.Spacing, block.Separator = "Medium", true
			}
			body = append(body, block)
		}
	}
	content := card{Schema: "http://adaptivecards.io/schemas/adaptive-card.json", Type: "AdaptiveCard", Version: "1.2", Body: body, Teams: layout{Width: "Full"}}
	return envelope{Type: "message", Attachments: []attachment{{ContentType: "application/vnd.microsoft.card.adaptive", Content: content}}}
}

func blockOf(line message.Line) richTextBlock {
	block := richTextBlock{Type: "RichTextBlock", Spacing: "None"}
	for _, span := range line {
		run := textRun{Type: "TextRun", Strikethrough: span.Strike}
		if span.Bold {
			run.Weight = "Bolder"
		}
		if span.Code || line[0].Listing {
			run.FontType = "Monospace"
		}
		if strings.HasPrefix(span.URL, "https://") {
			run.SelectAction = &openURL{Type: "Action.OpenUrl", URL: span.URL}
		}
		for _, piece := range pieces(span.Text) {
			run.Text = piece
			block.Inlines = append(block.Inlines, run)
		}
	}
	return block
}

// markup matches the start of what a client could act on within one run: a date function, which even a
// TextRun evaluates, a link's target and a mention.
var markup = regexp.MustCompile(`\{\{[DT]|\]\(|<at`)

// pieces cuts text after the first character of any markup. Side by side, the pieces read the same.
func pieces(text string) []string {
	var cut []string
	start := 0
	for _, match := range markup.FindAllStringIndex(text, -1) {
		cut, start = append(cut, text[start:match[0]+1]), match[0]+1
	}
	if start < len(text) {
		cut = append(cut, text[start:])
	}
	return cut
}
