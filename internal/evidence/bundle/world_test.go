package bundle_test

import (
	"archive/zip"
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"iter"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/driftledger/driftledger/internal/change/effect"
	"github.com/driftledger/driftledger/internal/change/origin"
	"github.com/driftledger/driftledger/internal/change/severity"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/coverage"
	"github.com/driftledger/driftledger/internal/evidence/bundle"
	"github.com/driftledger/driftledger/internal/evidence/seal"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/judge"
	"github.com/driftledger/driftledger/internal/trace"
	"github.com/driftledger/driftledger/internal/view/html"
)

const (
	days          = 10
	changesInARun = 50
)

var (
	start = time.Date(2026, 12, 1, 0, 0, 0, 0, time.UTC)
	whole = bundle.Period{Since: "2026-12-01", Until: "2026-12-10"}
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// world is a sealed ledger whose entries are made as they are read. Seal 1 covers its changes.
// Seal 2 covers an amendment to every fifth, which makes it a pipeline's, an approving
// answer about each run, and a decision after every seventh.
type world struct {
	changes  int
	key      seal.Signer
	seals    []seal.Signed
	findings []*finding.Finding
	tamper   func(*seal.Entry) (keep bool)
}

func newWorld(tb testing.TB, changes int, key seal.Signer, findings ...*finding.Finding) *world {
	w := &world{changes: changes, key: key, findings: findings}
	trees := [2]map[string]seal.Tree{{}, {}}
	for e := range w.SealedEntries(tb.Context(), whole.Since, whole.Until) {
		of := trees[e.Seal-1]
		if _, ok := of[e.Day]; !ok {
			of[e.Day] = seal.NewTree()
		}
		must(0, of[e.Day].Add(seal.LeafOf(e.Body)))
	}
	for _, of := range trees {
		var sums []seal.Day
		for _, day := range slices.Sorted(maps.Keys(of)) {
			sums = append(sums, must(of[day].Sum(day)))
		}
		w.seals = append(w.seals, must(seal.Extend(tb.Context(), w.seals, key, start, sums, seal.PublicKey{})))
	}
	return w
}

func newKey() seal.Signer { return must(seal.Generate()) }

type body struct {
	Kind     string            `json:"kind"`
	Day      string            `json:"day"`
	Order    string            `json:"order"`
	Change   *judge.Change     `json:"change,omitzero"`
	Record   map[string]string `json:"record,omitzero"`
	Decision *finding.Decision `json:"decision,omitzero"`
	Answer   *trace.Answer     `json:"answer,omitzero"`
	ID       string            `json:"id,omitzero"`
	Seq      int               `json:"seq,omitzero"`
	Finding  *finding.Finding  `json:"finding,omitzero"`
}

func (w *world) timeOf(change int) time.Time { return start.AddDate(0, 0, change*days/w.changes) }

func runOf(change int) origin.Run { return origin.Run{ID: fmt.Sprint(change / changesInARun)} }

// answersFrom gives those about the runs of the day that begins with a change.
func (w *world) answersFrom(first int) (bodies []body) {
	at := w.timeOf(first)
	for i := first; w.timeOf(i).Equal(at); i += changesInARun - i%changesInARun {
		key, _ := trace.KeyOf(&judge.Change{Time: at, Origin: origin.Pipeline, Run: runOf(i)})
		approval := origin.Approval{Review: origin.Approved, Approvers: []string{"lee"}}
		bodies = append(bodies, body{Kind: seal.Answer, Day: key.Day, Order: fmt.Sprintf("+%09d", i), Answer: &trace.Answer{
			Key: key, Seq: 1, Found: origin.Run{Commit: "aaaaaaa", PullRequest: 52, Approval: approval}, Spans: []trace.Span{{Since: at}},
		}})
	}
	return bodies
}

func (w *world) SealedEntries(_ context.Context, firstDay, lastDay string) iter.Seq2[seal.Entry, error] {
	return func(yield func(seal.Entry, error) bool) {
		give := func(b body, number int) (more bool) {
			e := seal.Entry{Kind: b.Kind, Day: b.Day, Order: b.Order, Seal: number, Body: must(seal.Canonical(must(json.Marshal(b))))}
			return w.tamper != nil && !w.tamper(&e) || yield(e, nil)
		}
		for i := range w.changes {
			at := w.timeOf(i)
			day, hash := at.Format(time.DateOnly), fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, i)))
			if day < firstDay || day > lastDay {
				continue
			}
			if i == 0 || w.timeOf(i-1).Before(at) {
				for _, b := range w.answersFrom(i) {
					if !give(b, 2) {
						return
					}
				}
			}
			change := judge.Change{
				EventID: fmt.Sprint("event-", i), Time: at, Account: "111122223333", Region: "us-east-1", Service: "ec2",
				Call: "AuthorizeSecurityGroupIngress", Effect: effect.Change, Origin: origin.Console, OutOfBand: true,
				Actor: origin.Actor{Name: "dana@example.com"}, Summary: "opened tcp/22 to 0.0.0.0/0", Severity: severity.High,
				Resources: []judge.Touched{{Resource: finding.Resource{ID: "sg-" + hash[:17], State: "network", Address: "aws_security_group.web"}}},
				Reasons:   []string{"the session came from the console"}, Hash: hash, ConfigHash: config.Default().Hash,
			}
			record := map[string]string{"requestParameters": string(bytes.Repeat([]byte(hash), 12))}
			bodies := []body{{Kind: seal.Change, Change: &change, Record: record}}
			if i%5 == 0 {
				amended := change
				amended.Origin, amended.OutOfBand, amended.Run = origin.Pipeline, false, runOf(i)
				bodies = append(bodies, body{Kind: seal.Amendment, Change: &amended, Record: record})
			}
			if i%7 == 0 {
				bodies = append(bodies, body{Kind: seal.Decision, Decision: &finding.Decision{Finding: "f-" + hash[:16], Verb: finding.Acknowledge, By: "mei", At: at}})
			}
			for n, b := range bodies {
				b.Day, b.Order = day, fmt.Sprintf("%09d-%[1]d.%d", i, n)
				if !give(b, min(n, 1)+1) {
					return
				}
			}
		}
		for _, f := range w.findings { // in the order of opening
			opened := f.OpenedAt.Format(time.DateOnly)
			if opened <= lastDay && !give(body{Kind: seal.Finding, Day: "findings:" + opened, Order: f.ID + ".1", ID: f.ID, Seq: 1, Finding: f}, 1) {
				return
			}
		}
	}
}

func (w *world) Seals(context.Context) ([]seal.Signed, error) { return w.seals, nil }

func (*world) Coverage(context.Context, time.Time) ([]coverage.Snapshot, error) { return nil, nil }

func (*world) StatesLacking(context.Context) ([]string, error) { return nil, nil }

func (*world) Configuration(context.Context, string) ([]byte, bool, error) {
	return []byte("version: 1\n"), true, nil
}

func (w *world) exportTo(tb testing.TB, out io.Writer, p bundle.Period) error {
	_, err := bundle.Export(tb.Context(), out, w, bundle.Options{Period: p, Signer: w.key, Now: start.AddDate(0, 1, 0), Page: html.WriteBundlePage, TempDir: tb.TempDir()})
	return err
}

// files is an unpacked bundle.
type files map[string][]byte

func (w *world) export(tb testing.TB, p bundle.Period) files {
	var out bytes.Buffer
	if err := w.exportTo(tb, &out, p); err != nil {
		tb.Fatal(err)
	}
	unpacked := files{}
	for _, f := range must(zip.NewReader(bytes.NewReader(out.Bytes()), int64(out.Len()))).File {
		unpacked[f.Name] = must(io.ReadAll(must(f.Open())))
	}
	return unpacked
}

// zip packs the files under a prefix, and lets more be added.
func (f files) zip(prefix string, more ...func(*zip.Writer)) []byte {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for _, name := range slices.Sorted(maps.Keys(f)) {
		must(must(w.CreateHeader(&zip.FileHeader{Name: prefix + name})).Write(f[name]))
	}
	for _, add := range more {
		add(w)
	}
	must(0, w.Close())
	return out.Bytes()
}

// resign makes the manifest agree with the files, as the holder of a key could.
func (f files) resign(key seal.Signer, edits ...func(*bundle.Manifest)) {
	var m bundle.Manifest
	must(0, json.Unmarshal(f["manifest.json"], &m))
	for name := range m.Files {
		m.Files[name] = bundle.File{SHA256: fmt.Sprintf("%x", sha256.Sum256(f[name])), Size: int64(len(f[name]))}
	}
	m.Key = key.Public()
	for _, edit := range edits {
		edit(&m)
	}
	f["manifest.json"] = must(json.Marshal(m))
	f["manifest.sig"] = must(seal.SignDocument(context.Background(), key, "manifest", f["manifest.json"]))
}

func (f files) editLines(name string, edit func([][]byte) [][]byte) {
	f[name] = bytes.Join(edit(slices.Collect(bytes.Lines(f[name]))), nil)
}

func verify(zipped []byte, key seal.Signer) (*bundle.Proof, error) {
	b, err := bundle.Open(bytes.NewReader(zipped), int64(len(zipped)))
	if err != nil {
		return nil, err
	}
	return b.Verify(context.Background(), key.Public())
}
