package sqlite

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/ncruces/go-sqlite3"
)

// connection runs SQL, one statement at a time. Statements are short, so no context ends them.
// It does without database/sql, whose work for each statement is as much as SQLite's in finding a row.
type connection struct {
	db         *sqlite3.Conn
	statements map[string]*sqlite3.Stmt
	pages      map[pageShape]string
	waiting    func()
}

func connect(ctx context.Context, source string, options []Option) (*connection, error) {
	c := &connection{statements: map[string]*sqlite3.Stmt{}, pages: map[pageShape]string{}, waiting: func() {}}
	for _, set := range options {
		set(c)
	}
	return c, c.whenFree(ctx, func() (err error) {
		c.db, err = sqlite3.OpenContext(sqlite3.WithMaxMemory(ctx, maxMemory), source)
		return err
	})
}

func (c *connection) close() error {
	var errs []error
	for _, statement := range c.statements {
		errs = append(errs, statement.Close())
	}
	return errors.Join(append(errs, c.db.Close())...)
}

// run runs statements that have no arguments.
func (c *connection) run(statements string) error { return c.db.Exec(statements) }

func (c *connection) runWhenFree(ctx context.Context, statements string) error {
	return c.whenFree(ctx, func() error { return c.run(statements) })
}

// whenFree waits for another process to finish writing. SQLite's own timeout is not enough:
// no context ends it, and it does not cover a change of journal mode.
func (c *connection) whenFree(ctx context.Context, try func() error) error {
	const noticeable, patience = 500 * time.Millisecond, 5 * time.Minute
	for start := time.Now(); ctx.Err() == nil; time.Sleep(5 * time.Millisecond) {
		err := try()
		if !errors.Is(err, sqlite3.BUSY) {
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

// prepared compiles each statement once, and binds its first parameters to texts.
func (c *connection) prepared(query string, texts ...string) (statement *sqlite3.Stmt, err error) {
	statement, known := c.statements[query]
	if !known {
		statement, _, err = c.db.PrepareFlags(query, sqlite3.PREPARE_PERSISTENT)
		if err != nil {
			return nil, err
		}
		c.statements[query] = statement
	}
	for i, text := range texts {
		if err := statement.BindText(i+1, text); err != nil {
			return nil, err
		}
	}
	return statement, nil
}

// rows gives read each row that a query selects, until it returns false.
func (c *connection) rows(query string, args []string, read func(row *sqlite3.Stmt) bool) error {
	statement, err := c.prepared(query, args...)
	if err != nil {
		return err
	}
	for more := true; more && statement.Step(); {
		more = read(statement)
	}
	return statement.Reset() // which gives the error of the last step
}
