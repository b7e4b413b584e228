// Package load writes synthetic weeks of CloudTrail files, with the states and the configuration
// that they join to, and inventories. The same arguments always give the same files.
//
// Of 1,000 records, 900 are reads, 20 operations, 70 changes by the pipeline and 10 changes in the
// console. Half of those ten are to one security group, so that a hot resource is part of the load.
package load

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"time"

	"github.com/klauspost/compress/gzip"
)

const (
	account = "111111111111"
	region  = "eu-west-1"
	perFile = 2000
)

// Week is how long the records of a load span.
const Week = 7 * 24 * time.Hour

// Size is how much there is of a load.
type Size struct {
	Records, Resources int
	Mix                Mix
}

// Mix is which sorts of record a load has.
type Mix int

// The mixes.
const (
	Everything  Mix = iota
	OnlyChanges     // no reads and no operations
	OnlyByHand      // changes in the console, spread evenly over the resources
)

// Trail is a load on disk, with what a scan must find in it.
type Trail struct {
	Size
	Start time.Time
	// Dir holds driftledger.yaml, the states, and Files under Logs. Their paths are relative to it.
	Dir, Logs string
	Files     []string
	// Writes counts the records that are not read-only. Of those, Changes are to configuration,
	// each of a resource in a state, and OutOfBand of these were not the pipeline's.
	Writes, Changes, OutOfBand int
}

// Write puts a load in a folder, with the records of the week from start.
func Write(ctx context.Context, dir string, size Size, start time.Time) (*Trail, error) {
	t := &Trail{Size: size, Start: start, Dir: dir, Logs: "AWSLogs"}
	if err := t.writeEstate(); err != nil {
		return nil, err
	}
	return t, t.writeRecords(ctx)
}

// WriteWeekBefore adds as many records again, of the same estate, in a folder of their own.
func (t *Trail) WriteWeekBefore(ctx context.Context) (*Trail, error) {
	before := &Trail{Size: t.Size, Start: t.Start.Add(-Week), Dir: t.Dir, Logs: "before/" + t.Logs}
	return before, before.writeRecords(ctx)
}

func (t *Trail) writeRecords(ctx context.Context) error {
	g := &generator{Trail: t, Rand: rand.New(rand.NewPCG(8, uint64(t.Start.Unix())))}
	zip := gzip.NewWriter(nil)
	for first := 0; first < t.Records; first += perFile {
		if err := ctx.Err(); err != nil {
			return err
		}
		at := t.timeOf(first)
		name := t.Logs + fmt.Sprintf("/%s/CloudTrail/%s/%s/%[1]s_CloudTrail_%[2]s_%[4]s_%016[5]d.json.gz",
			account, region, at.Format("2006/01/02"), at.Format("20060102T1504Z"), first)
		t.Files = append(t.Files, name)
		err := create(t.Dir, name, func(w io.Writer) error {
			zip.Reset(w)
			return errors.Join(writeList(zip, `{"Records":[`, "]}", first, min(first+perFile, t.Records), g.record), zip.Close())
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (t *Trail) timeOf(record int) time.Time {
	return t.Start.Add(Week / time.Duration(t.Records) * time.Duration(record))
}

func create(dir, name string, fill func(io.Writer) error) error {
	path := filepath.Join(dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	w := bufio.NewWriter(file)
	return errors.Join(fill(w), w.Flush(), file.Close())
}

// writeList writes the elements numbered from first up to end, with commas between them.
func writeList(w io.Writer, opening, closing string, first, end int, element func(int) string) error {
	_, err := io.WriteString(w, opening)
	for n := first; n < end && err == nil; n++ {
		text := element(n)
		if n > first {
			text = "," + text
		}
		_, err = io.WriteString(w, text)
	}
	if err == nil {
		_, err = io.WriteString(w, closing)
	}
	return err
}
