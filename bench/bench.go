package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/driftledger/driftledger/bench/load"
)

const module = "github.com/driftledger/driftledger"

// bench is what the benchmarks of one run share.
type bench struct {
	scale float64
	runs  int    // of each timed program
	dir   string // removed when the run ends
	log   io.Writer
	// released is the program of the last release, if it need not be built.
	released string

	trails map[load.Size]trail // written so far
}

// size scales a full size.
func (b *bench) size(full int) int { return max(1, int(float64(full)*b.scale)) }

// logf tells of progress, which is not worth failing for.
func (b *bench) logf(format string, args ...any) { _, _ = fmt.Fprintf(b.log, format+"\n", args...) }

// build compiles one of the module's programs, such as "cmd/driftledger", once in a run.
func (b *bench) build(ctx context.Context, pkg string) (string, error) {
	program := filepath.Join(b.dir, "bin", path.Base(pkg))
	if _, err := os.Stat(program); err == nil {
		return program, nil
	}
	cmd := exec.CommandContext(ctx, "go", "build", "-o", program, module+"/"+pkg)
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
	_, err := timed(cmd)
	return program, err
}

// usage is what one run of a program took.
type usage struct {
	wall time.Duration
	cpu  time.Duration // of the program and of those that it waited for
	mib  float64       // peak resident memory
}

// timed runs a command to its end. Its error quotes what the command said.
func timed(cmd *exec.Cmd) (usage, error) {
	var said bytes.Buffer
	cmd.Stderr = &said
	start := time.Now()
	if err := cmd.Run(); err != nil {
		return usage{}, fmt.Errorf("run %s: %w\n%s", filepath.Base(cmd.Path), err, bytes.TrimSpace(said.Bytes()))
	}
	return usage{time.Since(start), cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime(), peakMiB(cmd.ProcessState)}, nil
}

// eachLine runs a command, and takes its output a line at a time, so that none is kept.
func eachLine(cmd *exec.Cmd, take func([]byte)) error {
	out, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	lines := bufio.NewScanner(out)
	for lines.Scan() {
		take(lines.Bytes())
	}
	if err := errors.Join(lines.Err(), out.Close(), cmd.Wait()); err != nil {
		return fmt.Errorf("run %s: %w", cmd, err)
	}
	return nil
}

// median gives the middle figure, or the upper of the middle two. There must be one.
func median[T time.Duration | float64](figures []T) T {
	return slices.Sorted(slices.Values(figures))[len(figures)/2]
}

func comma(n int) string { return humanize.Comma(int64(n)) }
