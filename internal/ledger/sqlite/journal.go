package sqlite

import (
	"context"
	"fmt"
	"sync"
	"time"

	sqlite3 "modernc.org/sqlite/lib"
)

// youth bounds how long another process waits for a first scan to let it in, a last batch aside.
const youth = 2 * time.Second

// longLog is the size past which a commit waits for its checkpoint, so that the log can start again.
// It is that of a few of a scan's transactions, whose checkpoints then go on beside the next.
const longLog = 384 << 20

// journal decides how commits reach the file.
//
// A ledger has a write-ahead log, so that readers need not wait for a scan. But the log writes each
// new page twice, and a first scan writes little else. So a ledger is young, and has a rollback
// journal, for its first seconds, unless it is written outside a batch, closed, or opened by anyone else.
type journal struct {
	source string // empty for a ledger in memory
	young  bool
	opened time.Time

	// Checkpoints have a connection of their own, so that a scan does not wait for the disk. Nothing
	// depends on them: SQLite makes its own when the log is long, and when the last connection closes.
	checkpointer *connection
	checkpoint   sync.WaitGroup
}

// mature gives a young ledger its log.
func (j *journal) mature(ctx context.Context, c *connection) error {
	if !j.young {
		return nil
	}
	j.young = false
	return c.useLog(ctx)
}

// useLog also takes the whole cache. It writes nothing to a file that has a log, and so does not wait for its writer.
func (c *connection) useLog(ctx context.Context) error {
	// With a log, "normal" can lose the last commits to a power cut, but never the file.
	err := c.runWhenFree(ctx, fmt.Sprintf("PRAGMA cache_size = %d; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL", cachedPages))
	if hasCode(err, sqlite3.SQLITE_READONLY) {
		return nil
	}
	return err
}

// beforeCommit keeps the log from outrunning the disk.
func (j *journal) beforeCommit() { j.checkpoint.Wait() }

// afterBatch begins to copy the batch from the log into the file, or sees whether it is time for a log.
func (j *journal) afterBatch(ctx context.Context, c *connection) error {
	switch {
	case j.source == "":
	case !j.young:
		j.checkpoint.Go(func() {
			if j.checkpointer == nil {
				j.checkpointer, _ = connect(j.source)
			}
			if j.checkpointer != nil {
				_ = j.checkpointer.run("PRAGMA wal_checkpoint(PASSIVE)")
			}
		})
	case time.Since(j.opened) > youth:
		return j.mature(ctx, c)
	}
	return nil
}

func (j *journal) close(c *connection) error {
	if j.checkpoint.Wait(); j.checkpointer != nil {
		return j.checkpointer.close()
	}
	return j.mature(context.Background(), c)
}
