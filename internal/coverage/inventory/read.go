package inventory

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/internal/base/input"
)

// Limits of one input. Resources are read one at a time, so memory follows what is kept of them.
const (
	MaxSize     = 2 << 30  // bytes in all
	MaxItemSize = 16 << 20 // bytes in one resource
	MaxDepth    = 128      // levels of nesting in one resource
)

const advice = "save the JSON output of `aws resource-explorer-2 list-resources`, " +
	"`aws configservice select-resource-config` or `aws resourcegroupstaggingapi get-resources`"

// Read adds one or more saved replies of Resource Explorer, AWS Config, the tagging API or Resource
// Groups, as the pages that follow those already added.
func (b *Builder) Read(in io.Reader) error {
	text := &itemLimit{in: input.Text(in, MaxSize)}
	dec := jsontext.NewDecoder(text, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	text.consumed = dec.InputOffset
	for n := 1; ; n++ {
		err := b.readReply(dec)
		var syntax *jsontext.SyntacticError
		switch {
		case err == io.EOF && n == 1: //nolint:errorlint // only a bare EOF is a clean end
			return errors.New("it is empty: " + advice)
		case err == io.EOF: //nolint:errorlint // as above
			return nil
		case errors.Is(err, io.ErrUnexpectedEOF):
			return fmt.Errorf("reply %d is cut short at byte %d: save it again", n, text.read)
		case errors.As(err, &syntax):
			return fmt.Errorf("reply %d is not JSON at byte %d (%w): %s", n, syntax.ByteOffset, syntax.Err, advice)
		case errors.Is(err, input.ErrTooLarge):
			return errTooLarge
		case err != nil:
			return fmt.Errorf("reply %d: %w", n, err)
		}
	}
}

func (b *Builder) readReply(dec *jsontext.Decoder) error {
	open, err := dec.ReadToken()
	if err != nil {
		return err
	}
	if open.Kind() != '{' {
		return errors.New("not a JSON object: with no --query, " + advice)
	}
	var source Source
	var more bool
	for dec.PeekKind() != '}' {
		token, err := dec.ReadToken()
		if err != nil {
			return err
		}
		name := token.String()
		key := strings.ToLower(name)
		if key == "resourcedescriptions" {
			return errors.New("a Cloud Control reply lists one type, with no ARN, account or region: " + advice)
		}
		if shape, ok := lists[key]; ok && dec.PeekKind() == '[' {
			source, err = b.readList(dec, name, shape)
			if err != nil {
				return err
			}
			continue
		}
		value, err := dec.ReadValue()
		if err != nil {
			return err
		}
		switch key {
		case "nexttoken", "paginationtoken":
			more = more || gjson.ParseBytes(value).Str != ""
		case "count":
			b.capped = b.capped || gjson.GetBytes(value, "Complete").Type == gjson.False
			b.matched = max(b.matched, gjson.GetBytes(value, "TotalResources").Int())
		}
	}
	if _, err := dec.ReadToken(); err != nil {
		return err
	}
	if source == "" {
		return errors.New("not an inventory, as it has no list of resources: " + advice)
	}
	b.Page(source, more)
	return nil
}

// readList adds the elements of a list and tells their source, as some services share a list's name.
func (b *Builder) readList(dec *jsontext.Decoder, name string, source Source) (Source, error) {
	if _, err := dec.ReadToken(); err != nil {
		return "", err
	}
	for i := 0; dec.PeekKind() != ']'; i++ {
		value, err := dec.ReadValue()
		if err != nil {
			return "", err
		}
		var e entry
		e, source, err = parseItem(string(value), source)
		if err != nil {
			return "", fmt.Errorf("%s[%d]: %w", name, i, err)
		}
		b.add(e)
	}
	_, err := dec.ReadToken()
	return source, err
}

var errTooLarge = fmt.Errorf("it is over the limit of %d GiB, or %d MiB for one resource: split it into several files",
	MaxSize>>30, MaxItemSize>>20)

// itemLimit stops the decoder from buffering more than MaxItemSize.
type itemLimit struct {
	in       io.Reader
	read     int64
	consumed func() int64
}

func (r *itemLimit) Read(p []byte) (int, error) {
	room := r.consumed() + MaxItemSize + 1 - r.read
	if room <= 0 {
		return 0, input.ErrTooLarge
	}
	n, err := r.in.Read(p[:min(int64(len(p)), room)])
	r.read += int64(n)
	return n, err
}
