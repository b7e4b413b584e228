package sqlite

import (
	"sync"

	"modernc.org/libc"
	sqlite3 "modernc.org/sqlite/lib"
)

const (
	pageBytes = 16 << 10
	// A young ledger's indexes fit in a small cache, and a larger one would only fill with rows that
	// are not read again. In an older one, each page of an index that does not fit is read and written often.
	youngCachedPages = 768
	cachedPages      = 2560
)

// reserveCache gives SQLite one block of memory for its cached pages, before its first connection.
// Left to allocate each page, the driver takes four times its size. If this fails, that is what happens.
var reserveCache = sync.OnceFunc(func() {
	const slotBytes, slots = pageBytes + 320, cachedPages + 64 // with room for headers, and for other connections
	tls := libc.NewTLS()
	defer tls.Close()
	if block := libc.Xmalloc(tls, slotBytes*slots); block != 0 {
		args := libc.NewVaList(block, int32(slotBytes), int32(slots))
		defer libc.Xfree(tls, args)
		sqlite3.Xsqlite3_config(tls, sqlite3.SQLITE_CONFIG_PAGECACHE, args)
	}
})
