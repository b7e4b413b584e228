package plan

import (
	"errors"
	"fmt"
	"io"

	"github.com/driftledger/driftledger/internal/terraform/state"
)

// A plan has the limits of a state.
var (
	ErrTooLarge = fmt.Errorf("the plan is over the limit of %d MiB", state.MaxSize>>20)
	ErrTooDeep  = fmt.Errorf("the plan nests deeper than the limit of %d", state.MaxNesting)
)

// sized fails once it has passed on too many bytes.
type sized struct {
	in   io.Reader
	read int
}

func (s *sized) Read(p []byte) (int, error) {
	n, err := s.in.Read(p)
	if s.read += n; s.read > state.MaxSize {
		return 0, ErrTooLarge
	}
	return n, err
}

// shallow fails once the JSON that it passes on nests too deep: the decoder's own limit cannot be set.
type shallow struct {
	in              io.Reader
	err             error // what stopped the reading, other than its end
	depth           int
	quoted, escaped bool
}

func (s *shallow) Read(p []byte) (int, error) {
	n, err := s.in.Read(p)
	for _, b := range p[:n] {
		switch {
		case s.escaped:
			s.escaped = false
		case b == '"':
			s.quoted = !s.quoted
		case s.quoted:
			s.escaped = b == '\\'
		case b == '}' || b == ']':
			s.depth--
		case b == '{' || b == '[':
			if s.depth++; s.depth > state.MaxNesting {
				s.err = ErrTooDeep
			}
		}
	}
	if err != nil && !errors.Is(err, io.EOF) {
		s.err = err
	}
	if s.err != nil {
		return 0, s.err
	}
	return n, err
}
