package config

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
)

// The YAML parser keeps every node's whole path, so its memory grows with depth times the length of keys.
// Its time grows with the square of a block's entries, and of the file's empty values.
const (
	maxTokens  = 100_000
	maxEntries = 10_000
	maxDepth   = 16
	maxKeySize = 512
)

// parseYAML gives the root of the file's one document, or nil if it has none or is not YAML.
func parseYAML(text string, wrong *mistakes) ast.Node {
	if at := strings.IndexByte(text, 0); at >= 0 {
		wrong.add(1+strings.Count(text[:at], "\n"), "not a text file; save it as UTF-8")
		return nil
	}
	tokens := lexer.Tokenize(text)
	checkShape(tokens, wrong)
	checkQuotes(tokens, wrong)
	if len(wrong.found) > 0 {
		return nil
	}
	file, err := parser.Parse(withoutEmptyDocuments(tokens), 0)
	if err != nil {
		line, message := 1, err.Error()
		if syntax, ok := errors.AsType[yaml.Error](err); ok {
			line, message = lineOf(syntax.GetToken()), syntax.GetMessage()
		}
		wrong.add(line, "not valid YAML: %s%s", printable(message), syntaxHint(message, text, line))
		return nil
	}
	var root ast.Node
	for _, doc := range file.Docs {
		switch {
		case doc.Body == nil || doc.Body.Type() == ast.DirectiveType:
		case root == nil:
			root = doc.Body
		default:
			wrong.add(lineOf(doc.Body.GetToken()), "a second YAML document starts here; remove the --- above it")
		}
	}
	return root
}

// withoutEmptyDocuments drops comments and repeats of ---, because the parser ignores all that follows an empty document.
func withoutEmptyDocuments(tokens token.Tokens) token.Tokens {
	tokens = slices.DeleteFunc(tokens, func(t *token.Token) bool { return t.Type == token.CommentType })
	return slices.CompactFunc(tokens, func(a, b *token.Token) bool {
		return a.Type == token.DocumentHeaderType && b.Type == token.DocumentHeaderType
	})
}

// checkShape refuses what is too deep or too long before the parser spends memory on it.
func checkShape(tokens token.Tokens, wrong *mistakes) {
	if len(tokens) > maxTokens {
		wrong.add(lineOf(tokens[maxTokens]), "over the limit of %d YAML tokens; one entry with captures can stand for many states", maxTokens)
		return
	}
	var open blocks
	brackets, prefixes := 0, 0
	for _, t := range tokens {
		// Each anchor or tag in a row wraps the rest, so a row of them is nesting too.
		if t.Type == token.AnchorType || t.Type == token.TagType {
			prefixes++
		} else if t.Type != token.CommentType && t.PreviousType() != token.AnchorType {
			prefixes = 0
		}
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			brackets++
		case token.SequenceEndType, token.MappingEndType:
			brackets = max(0, brackets-1)
		case token.SequenceEntryType, token.MappingKeyType, token.MappingValueType:
			start := t
			if t.Type == token.MappingValueType && t.Prev != nil {
				start = t.Prev
			}
			if len(start.Value) > maxKeySize {
				wrong.add(lineOf(t), "a key is over the limit of %d bytes", maxKeySize)
				return
			}
			if brackets == 0 && open.enter(start.Position.Column) > maxEntries {
				wrong.add(lineOf(t), "over the limit of %d entries under one key", maxEntries)
				return
			}
		}
		if len(open)+brackets+prefixes > maxDepth {
			wrong.add(lineOf(t), "nested deeper than the limit of %d", maxDepth)
			return
		}
	}
}

// blocks are the indented lists and mappings that are open, outermost first.
type blocks []block

type block struct{ column, entries int }

// enter notes an entry that starts at a column, and gives its number in its block.
func (b *blocks) enter(column int) int {
	open, entries := *b, 1
	for len(open) > 0 && open[len(open)-1].column >= column {
		if last := open[len(open)-1]; last.column == column {
			entries += last.entries
		}
		open = open[:len(open)-1]
	}
	open = append(open, block{column, entries})
	*b = open
	return entries
}

// checkQuotes finds `slack: #channel`, which is valid YAML for no channel at all.
func checkQuotes(tokens token.Tokens, wrong *mistakes) {
	for i := 2; i < len(tokens); i++ {
		key, colon, comment := tokens[i-2], tokens[i-1], tokens[i]
		if key.Value != "slack" || colon.Type != token.MappingValueType ||
			comment.Type != token.CommentType || lineOf(comment) != lineOf(key) {
			continue
		}
		channel := comment.Value
		if end := strings.IndexAny(channel, " \t,}"); end >= 0 {
			channel = channel[:end]
		}
		if channel != "" {
			wrong.add(lineOf(key), "YAML reads an unquoted # as a comment; write slack: %q", "#"+channel)
		}
	}
}

// syntaxHint names the likely cause of a syntax error on a line.
func syntaxHint(message, text string, line int) string {
	lines := strings.Split(text, "\n")
	if line > len(lines) {
		return ""
	}
	switch source := lines[line-1]; {
	case strings.HasPrefix(strings.TrimLeft(source, " "), "\t"):
		return "; indent with spaces, not tabs"
	case strings.Contains(source, "\u00a0"):
		return "; the line has a no-break space, so type its spaces again"
	case strings.Contains(source, `\`):
		return `; put a value that holds \ in single quotes`
	case strings.ContainsAny(source, "*{@"):
		return "; put a value that holds *, { or @ in quotes"
	case strings.Contains(message, "not allowed in this context"):
		return "; check how far this line and the next are indented"
	}
	return ""
}

// printable keeps a file's control characters out of the terminal.
func printable(s string) string {
	return strings.Map(func(r rune) rune {
		if strconv.IsPrint(r) {
			return r
		}
		return ' '
	}, s)
}

func lineOf(t *token.Token) int {
	if t == nil || t.Position == nil {
		return 1
	}
	return max(1, t.Position.Line)
}
