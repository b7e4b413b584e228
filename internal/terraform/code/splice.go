package code

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclwrite"
)

// splice replaces some bytes of a file, which leaves its comments and layout as they are.
type splice struct {
	file       string
	start, end int
	text       string
}

func replacing(at hcl.Range, text string) splice {
	return splice{at.Filename, at.Start.Byte, at.End.Byte, text}
}

// spliced gives a file's new text.
func (d *Draft) spliced(s splice) []byte {
	old, text := d.files.texts[s.file], s.text
	if bytes.Contains(old, []byte("\r\n")) {
		text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\n", "\r\n")
	}
	return formatted(old, slices.Concat(old[:s.start], []byte(text), old[s.end:]))
}

// formatted is terraform fmt, but for the lines that were not formatted to begin with.
func formatted(old, text []byte) []byte {
	wasTidy := slices.Collect(bytes.Lines(hclwrite.Format(old)))
	untidy := map[string]bool{}
	for i, line := range slices.Collect(bytes.Lines(old)) {
		if i < len(wasTidy) && !bytes.Equal(line, wasTidy[i]) {
			untidy[string(line)] = true
		}
	}
	lines := slices.Collect(bytes.Lines(hclwrite.Format(text)))
	for i, line := range slices.Collect(bytes.Lines(text)) {
		if i < len(lines) && untidy[string(line)] {
			lines[i] = line
		}
	}
	return bytes.Join(lines, nil)
}

// source gives the text of a range, which is empty if it is not in a file that can be edited.
func (d *Draft) source(at hcl.Range) string {
	if !d.editable(at.Filename) {
		return ""
	}
	return string(at.SliceBytes(d.files.texts[at.Filename]))
}

var (
	restOfLine = regexp.MustCompile(`^[ \t]*,?[ \t]*((#|//).*)?(\r?\n|$)`)
	nextComma  = regexp.MustCompile(`^[ \t]*,[ \t]*`)
	lastComma  = regexp.MustCompile(`,[ \t]*$`)
	blankAbove = regexp.MustCompile(`(?:^|\n)(\r?\n)$`)
	gapBelow   = regexp.MustCompile(`^[ \t]*(\r?\n|\}|$)`)
	blankBelow = regexp.MustCompile(`^\r?\n`)
)

// deleting takes out an argument, a block or an element, with its comma, and its lines if it has them to itself.
func (d *Draft) deleting(at hcl.Range) splice {
	s := replacing(at, "")
	text := d.files.texts[s.file]
	if !d.editable(s.file) {
		return s
	}
	above := bytes.TrimRight(text[:s.start], " \t")
	rest := restOfLine.Find(text[s.end:])
	if rest == nil || len(above) > 0 && above[len(above)-1] != '\n' {
		if comma := nextComma.Find(text[s.end:]); comma != nil {
			s.end += len(comma)
		} else {
			s.start -= len(lastComma.Find(text[:s.start]))
		}
		return s
	}
	s.start, s.end = len(above), s.end+len(rest)
	if blank := blankAbove.FindSubmatch(above); blank != nil && gapBelow.Match(text[s.end:]) {
		s.start -= len(blank[1])
	} else if s.start == 0 {
		s.end += len(blankBelow.Find(text[s.end:]))
	}
	return s
}

// appending adds an element to a list or an object. last is the range of its last element, if it has any.
func (d *Draft) appending(whole hcl.Range, last *hcl.Range, element string, commas bool) splice {
	text, closing := d.files.texts[whole.Filename], whole.End.Byte-1
	if !d.editable(whole.Filename) {
		return splice{}
	}
	above := bytes.TrimRight(text[:closing], " \t")
	switch {
	case last == nil && !bytes.HasSuffix(above, []byte("\n")):
		return splice{whole.Filename, closing, closing, element}
	case !bytes.HasSuffix(above, []byte("\n")):
		return splice{whole.Filename, last.End.Byte, last.End.Byte, ", " + element}
	case last == nil:
		return splice{whole.Filename, len(above), len(above), element + "\n"}
	}
	between := string(text[last.End.Byte:len(above)])
	if nextComma.MatchString(between) {
		element += ","
	} else if commas {
		between = "," + between
	}
	return splice{whole.Filename, last.End.Byte, len(above), between + element + "\n"}
}

// adding puts an argument after the last one of a block, or a nested block at its end.
func (d *Draft) adding(b body, lines string, nested bool) splice {
	whole := d.braces(b)
	if whole.Empty() {
		return splice{}
	}
	text := d.files.texts[whole.Filename]
	if !bytes.ContainsRune(whole.SliceBytes(text), '\n') || text[b.syntax.SrcRange.Start.Byte] != '{' {
		content := strings.TrimSpace(string(text[whole.Start.Byte+1 : whole.End.Byte-1]))
		return replacing(whole, "{\n"+strings.TrimSpace(content+"\n"+lines)+"\n}")
	}
	if nested {
		end := len(bytes.TrimRight(text[:whole.End.Byte-1], " \t"))
		return splice{whole.Filename, end, end, "\n" + lines + "\n"}
	}
	after := whole.Start.Byte
	for _, argument := range b.syntax.Attributes {
		after = max(after, argument.SrcRange.End.Byte)
	}
	after += bytes.IndexByte(text[after:], '\n') + 1
	return splice{whole.Filename, after, after, lines + "\n"}
}

// ending adds lines to the end of a file.
func (d *Draft) ending(file, lines string) splice {
	text := d.files.texts[file]
	if len(text) > 0 && !bytes.HasSuffix(text, []byte("\n")) {
		lines = "\n" + lines
	}
	return splice{file, len(text), len(text), lines + "\n"}
}

// braces gives the range of a block's content with its braces, which is empty if it cannot be edited.
func (d *Draft) braces(b body) hcl.Range {
	if b.syntax == nil || !d.editable(b.syntax.SrcRange.Filename) {
		return hcl.Range{}
	}
	at := b.syntax.SrcRange
	if text := d.files.texts[at.Filename]; text[at.Start.Byte] != '{' { // HCL leaves them out for a block on one line
		at.Start.Byte = bytes.LastIndexByte(text[:at.Start.Byte], '{')
		at.End.Byte += bytes.IndexByte(text[at.End.Byte:], '}') + 1
	}
	return at
}

// extent gives the range of a whole block, which is empty if it cannot be edited.
func (d *Draft) extent(b body) hcl.Range {
	at := d.braces(b)
	if !at.Empty() {
		at.Start = b.header.Start
	}
	return at
}
