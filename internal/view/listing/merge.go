package listing

import (
	"io"

	"github.com/driftledger/driftledger/internal/export"
)

// MERGE: the old name that cli/evidence_seal.go uses.
func WriteJSONLine[T any](w io.Writer, value T) error { return export.WriteJSONLine(w, value) }
