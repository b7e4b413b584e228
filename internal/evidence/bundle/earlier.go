package bundle

import (
	"bytes"
	"fmt"
	"io"

	"github.com/go-json-experiment/json"

	"github.com/driftledger/driftledger/internal/base/input"
	"github.com/driftledger/driftledger/internal/evidence/seal"
)

// ReadHead gives the last seal of an earlier bundle, or names a seal that was kept on its own.
// Its signature is beside the point: the auditor vouches for it, by having kept it.
func ReadHead(r io.ReaderAt, size int64) (Head, error) {
	start, err := io.ReadAll(io.NewSectionReader(r, 0, maxDocument))
	if err != nil {
		return Head{}, err
	}
	if bytes.HasPrefix(start, []byte("PK")) {
		b, err := Open(r, size)
		if err != nil {
			return Head{}, err
		}
		return b.Manifest.Head, nil
	}
	var s seal.Signed
	if err := json.UnmarshalRead(input.Text(bytes.NewReader(start), maxDocument), &s); err != nil {
		return Head{}, fmt.Errorf("this is neither a bundle nor one seal: %w", err)
	}
	return Head{s.Number, s.Hash()}, nil
}

// Extends checks that the proven chain passes through an earlier seal. Each seal holds the hash
// of the one before, so nothing that was sealed by then can have changed.
func (p *Proof) Extends(earlier Head) error {
	switch {
	case earlier.Number < 1:
		return fmt.Errorf("the earlier file names no seal: its number is %d", earlier.Number)
	case earlier.Number > len(p.Seals):
		return fmt.Errorf("the bundle ends at seal %d, but seal %d already existed: history was cut short, or this bundle is the older of the two", len(p.Seals), earlier.Number)
	case headOf(p.Seals[:earlier.Number]) != earlier:
		return fmt.Errorf("history was rewritten, or this is another ledger: the bundle's seal %d is not the earlier seal %[1]d", earlier.Number)
	}
	return nil
}

func headOf(seals []seal.Signed) Head {
	last := seals[len(seals)-1]
	return Head{last.Number, last.Hash()}
}
