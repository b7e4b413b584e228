// Package cli is the driftledger command line: one file a command, and shared flags and output in their own.
package cli

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/driftledger/driftledger/internal/adapter/aws/awsclient/profile"
	"github.com/driftledger/driftledger/internal/adapter/hcp"
	"github.com/driftledger/driftledger/internal/base/text"
)

// Env is everything that a command takes from outside, other than files.
type Env struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Getenv         func(string) string
	Now            func() time.Time
	// AWS is called at most once, and only by a command that is given a table or an s3:// location.
	AWS func(context.Context) (aws.Config, error)
}

// The exit statuses.
const (
	exitDone     = 0
	exitFailed   = 1
	exitFindings = 2
)

// errOpenFindings is how a command asks for exitFindings. It has said all there is to say.
var errOpenFindings = errors.New("there are open findings")

// Main runs the process's own command line, and returns its exit status. A first interrupt stops
// the work cleanly; a second one ends the process at once.
func Main() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop)
	return Run(ctx, os.Args[1:], Env{
		Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr,
		Getenv: os.Getenv, Now: time.Now, AWS: profile.Load,
	})
}

// Run runs one command line, given without the program's name, and returns its exit status.
func Run(ctx context.Context, args []string, env Env) int {
	a := newApp(ctx, env)
	root := a.rootCommand()
	root.SetArgs(append([]string{}, args...)) // given nil, cobra would read os.Args
	command, err := root.ExecuteContextC(ctx)
	for _, file := range a.opened {
		err = cmp.Or(err, file.Close())
	}
	err = cmp.Or(err, a.out.Flush())
	switch {
	case err == nil:
		return exitDone
	case errors.Is(err, errOpenFindings):
		return exitFindings
	case ctx.Err() != nil:
		a.log.fail(errors.New("interrupted; the same command is safe to run again"))
	default:
		a.log.fail(err)
		if !a.started {
			a.log.note("for usage and examples: " + command.CommandPath() + " --help")
		}
	}
	return exitFailed
}

// application is what the commands of one run share.
type application struct {
	env Env
	out *text.Screen // results
	log *diagnostics // progress, notes and errors
	aws func() (aws.Config, error)
	s3  func() (*s3.Client, error)
	hcp *hcp.Client

	configFile string
	// table is the command's --table, and onHub means that a hub's functions write to it.
	table string
	onHub bool
	// writes means that the command stores verdicts, which forceConfig lets it do under another configuration than the hub's.
	writes, forceConfig bool
	// opened holds the SQLite files to close when the command ends.
	opened []io.Closer
	// started means that the command line was accepted, so that an error is not one of usage.
	started bool
}

func newApp(ctx context.Context, env Env) *application {
	a := &application{
		env: env,
		hcp: hcp.New(env.Getenv),
		out: text.Open(env.Stdout, env.Getenv),
		log: &diagnostics{screen: text.Open(env.Stderr, env.Getenv)},
		aws: sync.OnceValues(func() (aws.Config, error) { return env.AWS(ctx) }),
	}
	a.s3 = sync.OnceValues(a.newS3)
	return a
}
