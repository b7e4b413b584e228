// Package text shows text to a person: safe whatever it holds, wrapped to fit, and in colour
// only where colour is wanted.
package text

import (
	"bufio"
	"io"
	"os"

	"golang.org/x/term"
)

const (
	defaultWidth = 80
	leastWidth   = 40
)

// Style is a way to colour text. The zero Style leaves it plain.
type Style string

// The styles, as SGR parameters.
const (
	Plain   Style = ""
	Bold    Style = "1"
	Faint   Style = "2"
	Alarm   Style = "1;31"
	Red     Style = "31"
	Green   Style = "32"
	Yellow  Style = "33"
	Address Style = "36"
)

// Screen is a buffered stream and what is known of whatever shows it. The first write error
// sticks, and Flush returns it.
type Screen struct {
	*bufio.Writer
	Width int
	// Live reports a terminal that can redraw a line.
	Live   bool
	Colour bool
}

// Open looks at a stream. Anything but a terminal is 80 columns wide and has no colour.
func Open(w io.Writer, getenv func(string) string) *Screen {
	s := &Screen{Writer: bufio.NewWriterSize(w, 64<<10), Width: defaultWidth}
	file, ok := w.(*os.File)
	if !ok || !term.IsTerminal(int(file.Fd())) {
		return s
	}
	if width, _, err := term.GetSize(int(file.Fd())); err == nil && width > 0 {
		s.Width = max(width, leastWidth)
	}
	s.Live = getenv("TERM") != "dumb"
	s.Colour = s.Live && getenv("NO_COLOR") == ""
	return s
}

// Paint styles text that is already clean.
func (s *Screen) Paint(style Style, text string) string {
	if !s.Colour || style == Plain || text == "" {
		return text
	}
	return "\x1b[" + string(style) + "m" + text + "\x1b[0m"
}

// Line writes one line of text that is already clean.
func (s *Screen) Line(text string) {
	_, _ = s.WriteString(text + "\n") // the error sticks
}

// Print writes any text, cleaned and wrapped as Wrap does.
func (s *Screen) Print(style Style, first, rest, text string) {
	for _, line := range Wrap(text, s.Width, first, rest) {
		s.Line(s.Paint(style, line))
	}
}

// Err is the first write error so far.
func (s *Screen) Err() error {
	_, err := s.Write(nil)
	return err
}
