package bundle_test

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"flag"
	"fmt"
	"io"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/driftledger/driftledger/internal/change/severity"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/evidence/bundle"
	"github.com/driftledger/driftledger/internal/evidence/seal"
	"github.com/driftledger/driftledger/internal/finding"
)

func TestMain(m *testing.M) {
	must(0, flag.Set("rapid.seed", "6"))
	must(0, flag.Set("rapid.checks", "500"))
	os.Exit(m.Run())
}

func refused(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want an error with %q", err, want)
	}
}

func TestABundleVerifiesHoweverItIsZipped(t *testing.T) {
	w := newWorld(t, 30, newKey())
	f := w.export(t, bundle.Period{Since: "2026-12-02", Until: "2026-12-03"})
	for _, zipped := range [][]byte{f.zip(""), f.zip("Q4/", func(z *zip.Writer) { must(z.Create("Q4/configurations/")) })} {
		proof, err := verify(zipped, w.key)
		if want := (bundle.Contents{Entries: 10, Changes: 6, Decisions: 1}); err != nil || !reflect.DeepEqual(proof.Contents, want) {
			t.Errorf("got %+v, %v; want %+v", proof, err, want)
		}
	}
	if n := bytes.Count(f["changes.jsonl"], []byte(`"origin":"pipeline"`)); n != 1 {
		t.Errorf("%d changes are as amended, want 1", n)
	}
}

func TestEveryPipelineChangeHasItsRunsReview(t *testing.T) {
	f := newWorld(t, 30, newKey()).export(t, whole)
	for name, want := range map[string]string{
		"changes.jsonl": `"commit":"aaaaaaa","pull_request":52,"review":"approved","approvers":["lee"]}`,
		"changes.csv":   ",aaaaaaa,52,,,lee,,approved,,false,\r\n",
	} {
		if n := bytes.Count(f[name], []byte(want)); n != 6 {
			t.Errorf("%s has %s %d times, want 6", name, want, n)
		}
	}
}

// opened gives a finding by the days on which it opened and closed. It is still open if the second is negative.
func opened(id string, first, last int) *finding.Finding {
	f := &finding.Finding{ID: id, Status: finding.Open, Severity: severity.Low, OpenedAt: start.AddDate(0, 0, first)}
	if last >= 0 {
		f.Status, f.ClosedAt = finding.Reconciled, new(start.AddDate(0, 0, last).Add(time.Hour))
	}
	return f
}

func TestFindingsAreThoseOpenInThePeriod(t *testing.T) {
	w := newWorld(t, 10, newKey(), opened("before", 0, 1), opened("into", 0, 2), opened("still", 0, -1), opened("within", 3, 3), opened("after", 4, -1))
	got := string(w.export(t, bundle.Period{Since: "2026-12-03", Until: "2026-12-04"})["findings.jsonl"])
	for id, want := range map[string]bool{"before": false, "into": true, "still": true, "within": true, "after": false} {
		if strings.Contains(got, `"id":"`+id+`"`) != want {
			t.Errorf("%s is in the bundle: %t", id, !want)
		}
	}
}

func TestNotEvenTheKeysHolderCanAlterWhatAnAuditorTests(t *testing.T) {
	excepted := opened("f-1", 0, -1)
	excepted.Status, excepted.Exception = finding.Excepted, &finding.Exception{ApprovedBy: "omar", Until: start.AddDate(0, 6, 0)}
	w := newWorld(t, 10, newKey(), excepted, opened("f-2", 1, -1))
	original := w.export(t, whole)
	must(verify(original.zip(""), w.key))
	for _, c := range []struct{ file, from, to, want string }{
		{"findings.jsonl", `"status":"open"`, `"status":"reconciled"`, `finding "f-2" was edited: "status" differs`},
		{"findings.jsonl", `"opened_at":"2026-12-01`, `"opened_at":"2026-12-09`, `finding "f-1" was edited: "opened_at" differs`},
		{"findings.jsonl", string(original["findings.jsonl"]), "", `finding "f-1" is sealed and was omitted`},
		{"exceptions.jsonl", "omar", "lena", `an exception to "f-1" was edited: "approved_by" differs`},
		{"entries.jsonl", "omar", "lena", "an entry of findings:2026-12-01 was edited"},
		{"evidence.jsonl", "", `{"finding":"f-1","closed":true,"source":"plan"}`, "a line was added"},
		{"exclusions.jsonl", "", `{"arn":"arn:aws:s3:::drop"}`, "a line was added"},
		{"gaps.jsonl", "", `{"account":"111122223333"}`, "a line was added"},
		{"reclassified.jsonl", "", `{"event_id":"event-1"}`, "a line was added"},
	} {
		f := maps.Clone(original)
		f[c.file] = bytes.Replace(f[c.file], []byte(c.from), []byte(c.to), 1)
		f.resign(w.key)
		_, err := verify(f.zip(""), w.key)
		refused(t, err, c.want)
	}

	name := "configurations/" + config.Default().Hash + ".yaml"
	delete(original, name)
	original.resign(w.key, func(m *bundle.Manifest) { delete(m.Files, name) })
	_, err := verify(original.zip(""), w.key)
	refused(t, err, "is missing: a sealed verdict")
}

func TestExportRefusesALedgerThatDisagrees(t *testing.T) {
	w := newWorld(t, 30, newKey())
	w.tamper = func(e *seal.Entry) bool { return e.Order != "000000029-29.0" }
	refused(t, w.exportTo(t, io.Discard, whole), "disagrees with its seals: an entry of 2026-12-10 was omitted")
	w.tamper = func(e *seal.Entry) bool {
		e.Body = bytes.Replace(e.Body, []byte(`"event-4"`), []byte(`"event-x"`), 1)
		return true
	}
	refused(t, w.exportTo(t, io.Discard, whole), "an entry of 2026-12-02 was edited")
}

// Each manifest is signed again with the real key, so only the seals can show the fault.
func TestVerifySaysWhatIsWrong(t *testing.T) {
	w := newWorld(t, 30, newKey())
	original := w.export(t, whole)
	drop := func(i int) func([][]byte) [][]byte {
		return func(l [][]byte) [][]byte { return slices.Delete(l, i, i+1) }
	}
	repeat := func(l [][]byte) [][]byte { return append(l, l[0]) }
	edit := func(l [][]byte) [][]byte {
		l[4] = bytes.Replace(l[4], []byte(`"origin":"console"`), []byte(`"origin":"pipeline"`), 1)
		return l
	}
	replace := func(from, to string) func([][]byte) [][]byte {
		return func(l [][]byte) [][]byte {
			l[0] = bytes.Replace(l[0], []byte(from), []byte(to), 1)
			return l
		}
	}
	for _, c := range []struct {
		file string
		edit func([][]byte) [][]byte
		want string
	}{
		{"changes.jsonl", edit, `changes.jsonl, line 5: event "event-4" was edited: "origin" differs`},
		{"changes.jsonl", drop(3), `line 4: a line was omitted, added or moved: the sealed entries put event "event-3" here`},
		{"changes.jsonl", drop(29), `"event-29" is sealed and was omitted`},
		{"changes.jsonl", repeat, "line 31: a line was added"},
		{"decisions.jsonl", drop(0), "decisions.jsonl, line 1: a line was omitted"},
		{"entries.jsonl", edit, "an entry of 2026-12-01 was edited"},
		{"entries.jsonl", drop(2), "an entry of 2026-12-01 was omitted: seal 2"},
		{"changes.jsonl", replace(`"lee"`, `"mei"`), `event "event-0" was edited: "run" differs`},
		{"changes.jsonl", replace(`"approved"`, `"unknown"`), `event "event-0" was edited: "run" differs`},
		{"entries.jsonl", replace(`"lee"`, `"mei"`), "an entry of 2026-12-01 was edited"},
		{"entries.jsonl", drop(0), "an entry of 2026-12-01 was omitted: seal 2"},
		{"entries.jsonl", repeat, "repeated or out of order"},
		{"entries.jsonl", func([][]byte) [][]byte { return [][]byte{make([]byte, 9<<20)} }, "line 1: it is longer than the limit of 8 MiB"},
		{"seals.jsonl", drop(0), "seal 1 is missing"},
		{"seals.jsonl", drop(1), "seal 2 is missing"},
	} {
		f := maps.Clone(original)
		f.editLines(c.file, c.edit)
		f.resign(w.key)
		_, err := verify(f.zip(""), w.key)
		refused(t, err, c.want)
	}

	resigned := func(key seal.Signer, edits ...func(*bundle.Manifest)) []byte {
		f := maps.Clone(original)
		f.resign(key, edits...)
		return f.zip("")
	}
	without := func(name string) files {
		f := maps.Clone(original)
		delete(f, name)
		return f
	}
	add := func(name string, size uint64) func(*zip.Writer) {
		return func(z *zip.Writer) { must(z.CreateRaw(&zip.FileHeader{Name: name, UncompressedSize64: size})) }
	}
	for want, zipped := range map[string][]byte{
		"signed by another key":             newWorld(t, 30, newKey()).export(t, whole).zip(""),
		"the manifest was signed by key":    resigned(newKey()),
		`no entry of the kind "answer"`:     resigned(w.key, func(m *bundle.Manifest) { m.Version = 1 }),
		"version 3":                         resigned(w.key, func(m *bundle.Manifest) { m.Version = 3 }),
		"is not a range of days":            resigned(w.key, func(m *bundle.Manifest) { m.Period.Until = "" }),
		"covers nothing of":                 resigned(w.key, func(m *bundle.Manifest) { m.Period.Since = "2026-12-02" }),
		`"index.html" is missing`:           without("index.html").zip(""),
		`extra file, "notes.txt"`:           original.zip("", add("notes.txt", 0)),
		`"changes.csv" is in the zip twice`: original.zip("", add("changes.csv", 0)),
		"limit of 32 GiB":                   without("changes.csv").zip("", add("changes.csv", 1<<40)),
		"limit of 64 MiB":                   without("seals.jsonl").zip("", add("seals.jsonl", 1<<30)),
		"limit of 4 MiB":                    without("manifest.json").zip("", add("manifest.json", 1<<30)),
		"the zip is damaged":                without("changes.csv").zip("", add("changes.csv", 9)),
		"not a whole zip file":              original.zip("")[:5000],
		"too many files":                    original.zip("", slices.Repeat([]func(*zip.Writer){add("x", 0)}, 10_000)...),
		"in a list of 8 MiB":                original.zip("", slices.Repeat([]func(*zip.Writer){add(strings.Repeat("x", 60_000), 0)}, 150)...),
	} {
		_, err := verify(zipped, w.key)
		refused(t, err, want)
	}
}

func TestEveryAlterationIsCaught(t *testing.T) {
	w := newWorld(t, 20, newKey())
	original := w.export(t, whole)
	sealed := []string{"changes.csv", "findings.csv", "decisions.csv", "changes.jsonl", "decisions.jsonl", "entries.jsonl"}
	rapid.Check(t, func(t *rapid.T) {
		f, names := maps.Clone(original), slices.Sorted(maps.Keys(original))
		// Not even the key's holder can alter what is sealed, short of sealing it anew.
		holdsKey := rapid.Bool().Draw(t, "holds the key")
		if holdsKey {
			names = sealed
		}
		name := rapid.SampledFrom(names).Draw(t, "file")
		f.editLines(name, func(l [][]byte) [][]byte {
			if len(l) == 0 {
				return [][]byte{[]byte("{}\n")}
			}
			i, j := rapid.IntRange(0, len(l)-1).Draw(t, "line"), rapid.IntRange(0, len(l)-1).Draw(t, "other line")
			switch rapid.SampledFrom([]string{"edit", "drop", "copy", "swap", "cut"}).Draw(t, "alteration") {
			case "edit":
				l[i] = bytes.Clone(l[i])
				l[i][rapid.IntRange(0, max(len(l[i])-2, 0)).Draw(t, "byte")] ^= rapid.ByteRange(1, 255).Draw(t, "bits")
			case "drop":
				return slices.Delete(l, i, i+1)
			case "copy":
				return slices.Insert(l, j, l[i])
			case "swap":
				l[i], l[j] = l[j], l[i]
			case "cut":
				return l[:i]
			}
			return l
		})
		same := bytes.Equal(f[name], original[name])
		if holdsKey {
			f.resign(w.key)
		}
		if _, err := verify(f.zip(""), w.key); (err == nil) != same {
			t.Fatalf("content is the same: %t, but verify gave %v", same, err)
		}
	})
}

func TestRewrittenHistoryIsCaughtByAnEarlierSeal(t *testing.T) {
	w := newWorld(t, 30, newKey())
	kept := w.export(t, whole)
	honest := must(verify(kept.zip(""), w.key))
	rewritten := must(verify(newWorld(t, 29, w.key).export(t, whole).zip(""), w.key))
	firstSeal, _, _ := bytes.Cut(kept["seals.jsonl"], []byte("\n"))
	for _, earlier := range [][]byte{kept.zip(""), firstSeal} {
		head := must(bundle.ReadHead(bytes.NewReader(earlier), int64(len(earlier))))
		if err := honest.Extends(head); err != nil {
			t.Error(err)
		}
		refused(t, rewritten.Extends(head), "history was rewritten")
	}
	refused(t, honest.Extends(bundle.Head{Number: 3}), "cut short")
}

func TestASampleCanBeRedoneByHand(t *testing.T) {
	zipped := newWorld(t, 50, newKey()).export(t, whole).zip("")
	b := must(bundle.Open(bytes.NewReader(zipped), int64(len(zipped))))
	for _, all := range []bool{false, true} {
		var want []string
		for i := range 50 {
			if all || i%5 != 0 {
				want = append(want, fmt.Sprintf("%x event-%d", sha256.Sum256(fmt.Appendf(nil, "7:event-%d", i)), i))
			}
		}
		slices.Sort(want)
		sample, population, err := b.Sample(t.Context(), bundle.Draw{Size: 9, Seed: 7, All: all})
		if err != nil || population != len(want) || len(sample) != 9 {
			t.Fatalf("drew %d of %d: %v", len(sample), population, err)
		}
		for i, change := range sample {
			if !strings.HasSuffix(want[i], " "+change.EventID) {
				t.Errorf("place %d has %s, want %s", i, change.EventID, want[i])
			}
		}
	}
}
