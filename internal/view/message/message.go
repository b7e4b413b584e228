// Package message is the model of a chat message, which a sink turns into its own format.
package message

import "strings"

// Message is styled text. It has no markup: a sink must show a Span's text as it is, so that nothing
// in it can become a mention, a link or formatting.
type Message struct {
	// Headline is the first line, and the text of the notification.
	Headline Line
	// Paragraphs follow the headline.
	Paragraphs [][]Line
	// Buttons are the rows under paragraphs, by the paragraph's index.
	Buttons map[int][]Button
}

// Plain gives a message of one unstyled line.
func Plain(text string) Message { return Message{Headline: Line{{Text: text}}} }

// Button sends its Action and Value to the app when it is pressed. A row's Actions must differ.
type Button struct{ Label, Action, Value string }

// Add appends a paragraph, and any buttons to go under it.
func (m *Message) Add(paragraph []Line, buttons ...Button) {
	if len(buttons) > 0 {
		if m.Buttons == nil {
			m.Buttons = map[int][]Button{}
		}
		m.Buttons[len(m.Paragraphs)] = buttons
	}
	m.Paragraphs = append(m.Paragraphs, paragraph)
}

// Line is one line of a message.
type Line []Span

// Span is a run of text in one style.
type Span struct {
	Text               string
	URL                string // makes it a link
	User               string // a user's id: makes it a mention, which a sink shows in place of Text
	Bold, Code, Strike bool
	// Listing, on a line's first span, puts the line in a code block, with its neighbours of that kind.
	Listing bool
}

// String gives the line's text, with no styles or URLs.
func (l Line) String() string {
	var text strings.Builder
	for _, span := range l {
		text.WriteString(span.Text)
	}
	return text.String()
}

// Lines gives the message's text, with an empty line before each paragraph.
func (m Message) Lines() []string {
	lines := []string{m.Headline.String()}
	for i, paragraph := range m.Paragraphs {
		lines = append(lines, "")
		for _, line := range paragraph {
			lines = append(lines, line.String())
		}
		var labels []string
		for _, button := range m.Buttons[i] {
			labels = append(labels, "["+button.Label+"]")
		}
		if len(labels) > 0 {
			lines = append(lines, strings.Join(labels, " "))
		}
	}
	return lines
}

// Size is the number of bytes of text, URLs and buttons in the message.
func (m Message) Size() int {
	size := len(m.Headline.String())
	for _, paragraph := range m.Paragraphs {
		for _, line := range paragraph {
			for _, span := range line {
				size += len(span.Text) + len(span.URL)
			}
		}
	}
	for _, row := range m.Buttons {
		for _, button := range row {
			size += len(button.Label) + len(button.Value)
		}
	}
	return size
}
