package sqlite

import (
	"sync"

	"github.com/klauspost/compress/s2"

	"github.com/driftledger/driftledger/internal/store"
)

// A short body is stored as text, as all of format 1's are. A longer one is a blob, which holds it as an S2 block with
// store.Phrases for its dictionary. That takes a third of the room, and less time than writing the rest would.

const longestPlainBody = 256

var dictionary = sync.OnceValue(func() *s2.Dict { return s2.MakeDict([]byte(store.Phrases), nil) })

// packed gives the value of a body's column.
func packed(body []byte) any {
	if len(body) <= longestPlainBody {
		return string(body)
	}
	return dictionary().Encode(nil, body)
}

// unpacked is the reverse.
func unpacked(column any) ([]byte, error) {
	if block, ok := column.([]byte); ok {
		return dictionary().Decode(nil, block)
	}
	text, _ := column.(string)
	return []byte(text), nil
}
