package sqlite

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"time"

	"modernc.org/sqlite"
	"modernc.org/sqlite/lib"
)

// connection runs SQL. It calls the driver itself, since the pool and the conversions of
// database/sql would cost a scan a tenth of its time, and serve nothing.
type connection struct {
	// running is held for exec and each, the only methods that may overlap. Unlike a mutex, a
	// channel lets a read in between two statements of a long write.
	running    chan struct{}
	conn       link
	statements map[shape]statement
	closed     bool
}

type link interface {
	driver.Conn
	driver.ExecerContext
	driver.QueryerContext
}

type statement interface {
	driver.Stmt
	driver.StmtExecContext
	driver.StmtQueryContext
}

var errDriver = errors.New("the SQLite driver lacks a method that takes a context")

func connect(source string) (*connection, error) {
	conn, err := new(sqlite.Driver).Open(source)
	if err != nil {
		return nil, err
	}
	l, ok := conn.(link)
	if !ok {
		return nil, errors.Join(errDriver, conn.Close())
	}
	return &connection{running: make(chan struct{}, 1), conn: l, statements: map[shape]statement{}}, nil
}

func (c *connection) close() error {
	if c.closed {
		return nil
	}
	c.closed = true
	var errs []error
	for _, statement := range c.statements {
		errs = append(errs, statement.Close())
	}
	return errors.Join(append(errs, c.conn.Close())...)
}

// run runs statements that have no arguments. They are short, so no context ends them.
func (c *connection) run(statements string) error {
	_, err := c.conn.ExecContext(context.Background(), statements, nil)
	return err
}

func (c *connection) runWhenFree(ctx context.Context, statements string) error {
	return whenFree(ctx, func() error { return c.run(statements) })
}

// whenFree waits for another process to finish writing. SQLite's own timeout is not enough:
// no context ends it, and it does not cover a change of journal mode.
func whenFree(ctx context.Context, try func() error) error {
	const patience = 5 * time.Minute
	for start := time.Now(); ctx.Err() == nil; time.Sleep(5 * time.Millisecond) {
		err := try()
		if !hasCode(err, sqlite3.SQLITE_BUSY) {
			return err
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

func (c *connection) prepared(s shape) (statement, error) {
	if known, ok := c.statements[s]; ok {
		return known, nil
	}
	made, err := c.conn.Prepare(s.sql())
	if err != nil {
		return nil, err
	}
	ready, ok := made.(statement)
	if !ok {
		return nil, errors.Join(errDriver, made.Close())
	}
	c.statements[s] = ready
	return ready, nil
}

// hold takes the connection from the writes that are going on behind, until release is called.
func (c *connection) hold() (release func()) {
	c.running <- struct{}{}
	return func() { <-c.running }
}

func (c *connection) exec(s shape, args arguments) error {
	defer c.hold()()
	statement, err := c.prepared(s)
	if err == nil {
		_, err = statement.ExecContext(context.Background(), args)
	}
	return err
}

// each calls read for every row, until it returns false. The connection must be held.
func (c *connection) each(s shape, args arguments, read func(row) bool) error {
	statement, err := c.prepared(s)
	if err != nil {
		return err
	}
	rows, err := statement.QueryContext(context.Background(), args)
	if err != nil {
		return err
	}
	return eachRow(rows, read)
}

// readNumbers runs a query that gives one row of them.
func (c *connection) readNumbers(ctx context.Context, query string, into ...*int64) error {
	rows, err := c.conn.QueryContext(ctx, query, nil)
	if err != nil {
		return err
	}
	return eachRow(rows, func(r row) bool {
		for i, number := range into {
			*number = r.number(i)
		}
		return false
	})
}

func eachRow(rows driver.Rows, read func(row) bool) error {
	next := make(row, len(rows.Columns()))
	for {
		if err := rows.Next(next); errors.Is(err, io.EOF) {
			return rows.Close()
		} else if err != nil || !read(next) {
			return errors.Join(err, rows.Close())
		}
	}
}
