package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// connection runs SQL, one statement at a time. Statements are short, so no context ends them.
type connection struct {
	db         *sql.DB
	conn       *sql.Conn
	statements map[string]*sql.Stmt
	waiting    func()
}

func connect(ctx context.Context, source string, options []Option) (*connection, error) {
	db, err := sql.Open("sqlite", source)
	if err != nil {
		return nil, err
	}
	c := &connection{db: db, statements: map[string]*sql.Stmt{}, waiting: func() {}}
	for _, set := range options {
		set(c)
	}
	err = c.whenFree(ctx, func() (err error) {
		c.conn, err = db.Conn(ctx)
		return err
	})
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return c, nil
}

func (c *connection) close() error {
	var errs []error
	for _, statement := range c.statements {
		errs = append(errs, statement.Close())
	}
	return errors.Join(append(errs, c.conn.Close(), c.db.Close())...)
}

// run runs statements that have no arguments.
func (c *connection) run(statements string) error {
	_, err := c.conn.ExecContext(context.Background(), statements)
	return err
}

func (c *connection) runWhenFree(ctx context.Context, statements string) error {
	return c.whenFree(ctx, func() error { return c.run(statements) })
}

// whenFree waits for another process to finish writing. SQLite's own timeout is not enough:
// no context ends it, and it does not cover a change of journal mode.
func (c *connection) whenFree(ctx context.Context, try func() error) error {
	const noticeable, patience = 500 * time.Millisecond, 5 * time.Minute
	for start := time.Now(); ctx.Err() == nil; time.Sleep(5 * time.Millisecond) {
		err := try()
		if !hasCode(err, sqlite3.SQLITE_BUSY) {
			return err
		}
		if time.Since(start) > noticeable {
			c.waiting()
		}
		if time.Since(start) > patience {
			return fmt.Errorf("another process has been writing to it for %v: %w", patience, err)
		}
	}
	return ctx.Err()
}

func hasCode(err error, code int) bool {
	failure, ok := errors.AsType[*sqlite.Error](err)
	return ok && failure.Code()&0xff == code
}

// transact takes the write lock at once, so that what work reads is still so when it writes.
func (c *connection) transact(ctx context.Context, work func() error) error {
	if err := c.runWhenFree(ctx, "BEGIN IMMEDIATE"); err != nil {
		return err
	}
	committed := false
	defer func() { // also after a panic
		if !committed {
			_ = c.run("ROLLBACK") // which fails if SQLite has done so itself, as on a full disk
		}
	}()
	if err := work(); err != nil {
		return err
	}
	err := c.runWhenFree(context.WithoutCancel(ctx), "COMMIT")
	committed = err == nil
	return err
}

// prepared compiles each statement once.
func (c *connection) prepared(query string) (*sql.Stmt, error) {
	if known, ok := c.statements[query]; ok {
		return known, nil
	}
	statement, err := c.conn.PrepareContext(context.Background(), query)
	if err == nil {
		c.statements[query] = statement
	}
	return statement, err
}
