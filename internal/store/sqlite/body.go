package sqlite

import (
	"bytes"
	"sync"

	"github.com/klauspost/compress/s2"
	"github.com/ncruces/go-sqlite3"

	"github.com/driftledger/driftledger/internal/store"
)

// A short body is stored as text, as all of format 1's are. A longer one is a blob, which holds it as an S2 block with
// store.Phrases for its dictionary. That takes a third of the room, and less time than writing the rest would.

const longestPlainBody = 256

var dictionary = sync.OnceValue(func() *s2.Dict { return s2.MakeDict([]byte(store.Phrases), nil) })

// packed gives a body's block, or nil if it is stored as text.
func packed(body []byte) []byte {
	if len(body) <= longestPlainBody {
		return nil
	}
	var usual [4 << 10]byte // a block is first made in as much room as its body takes
	//nolint:staticcheck // MinLZ, which supersedes this encoder, has no dictionaries. Decoding is not deprecated.
	return bytes.Clone(dictionary().Encode(usual[:], body))
}

// readBody gives the body in a row, in either form.
func readBody(row *sqlite3.Stmt) ([]byte, error) {
	if row.ColumnType(bodyColumn) == sqlite3.BLOB {
		return dictionary().Decode(nil, row.ColumnRawBlob(bodyColumn))
	}
	return row.ColumnBlob(bodyColumn, []byte{}), nil
}
