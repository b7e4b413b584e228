package slacktest

import (
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

// Slack's limits. It documents none on the blocks' total size, but is reported to refuse about this much.
const (
	maxBlocks = 50
	maxText   = 4000
	maxURL    = 3000
	maxSize   = 13000
)

var maxBlockText = map[string]int{"section": 3000, "header": 150}

// Message is a message as it was last posted or updated.
type Message struct {
	Channel string // its name, with the #
	TS      string
	Text    string // the notification
	Blocks  string // JSON
	Updates int

	Thread    string // the TS of the message that it replies to
	Broadcast bool   // it is a reply that shows in the channel too
}

// String gives the message's rich text as Markdown, a paragraph to a block.
func (m Message) String() string {
	var text strings.Builder
	for i, block := range gjson.Parse(m.Blocks).Array() {
		if i > 0 {
			text.WriteString("\n\n")
		}
		if block.Get("type").Str == "actions" {
			var labels []string
			for _, label := range block.Get("elements.#.text.text").Array() {
				labels = append(labels, "["+label.Str+"]")
			}
			text.WriteString(strings.Join(labels, " "))
			continue
		}
		for j, part := range block.Get("elements").Array() {
			if j > 0 {
				text.WriteString("\n")
			}
			text.WriteString(section(part))
		}
	}
	return text.String()
}

// Button is one of a message's buttons.
type Button struct{ Label, Action, Value string }

// Buttons lists the message's buttons in order.
func (m Message) Buttons() []Button {
	var buttons []Button
	for _, b := range gjson.Get(m.Blocks, `#(type=="actions")#.elements|@flatten`).Array() {
		buttons = append(buttons, Button{b.Get("text.text").Str, b.Get("action_id").Str, b.Get("value").Str})
	}
	return buttons
}

func section(part gjson.Result) string {
	var text strings.Builder
	for _, element := range part.Get("elements").Array() {
		text.WriteString(markdown(element))
	}
	if part.Get("type").Str == "rich_text_preformatted" {
		return "```\n" + text.String() + "\n```"
	}
	return text.String()
}

func validRow(buttons []gjson.Result) bool {
	actions := map[string]bool{}
	for _, b := range buttons {
		if !within(b.Get("text.text"), 1, 75) || !within(b.Get("action_id"), 1, 255) || !within(b.Get("value"), 0, 2000) {
			return false
		}
		actions[b.Get("action_id").Str] = true
	}
	return len(buttons) > 0 && len(buttons) <= 25 && len(actions) == len(buttons)
}

func within(text gjson.Result, least, most int) bool {
	length := utf8.RuneCountInString(text.Str)
	return length >= least && length <= most
}

func spans(block gjson.Result) []gjson.Result {
	return block.Get("elements.#.elements|@flatten").Array()
}

func markdown(element gjson.Result) string {
	text := element.Get("text").Str
	if user := element.Get("user_id").Str; user != "" {
		text = "<@" + user + ">"
	}
	if url := element.Get("url").Str; url != "" {
		text = "[" + text + "](" + url + ")"
	}
	for _, style := range []struct{ name, mark string }{{"code", "`"}, {"bold", "**"}, {"strike", "~~"}} {
		if element.Get("style." + style.name).Bool() {
			text = style.mark + text + style.mark
		}
	}
	return text
}

// check gives the code with which Slack would refuse the message, or "".
func (m Message) check(limit int) string {
	blocks := gjson.Parse(m.Blocks).Array()
	switch {
	case m.Text == "" && len(blocks) == 0:
		return "no_text"
	case utf8.RuneCountInString(m.Text) > maxText:
		return "msg_too_long"
	case len(blocks) > maxBlocks, m.Blocks != "" && !gjson.Valid(m.Blocks):
		return "invalid_blocks"
	}
	size := 0
	for _, block := range blocks {
		length := utf8.RuneCountInString(block.Get("text.text").Str)
		if longest, ok := maxBlockText[block.Get("type").Str]; ok && (length == 0 || length > longest) {
			return "invalid_blocks"
		}
		if block.Get("type").Str == "actions" && !validRow(block.Get("elements").Array()) {
			return "invalid_blocks"
		}
		size += length
		for _, element := range spans(block) {
			text, url := element.Get("text").Str, element.Get("url").Str
			if element.Get("type").Str == "text" && text == "" || len(url) > maxURL {
				return "invalid_blocks"
			}
			size += utf8.RuneCountInString(text) + len(url)
		}
	}
	if size > limit {
		return "msg_blocks_too_long"
	}
	return ""
}
