package dump_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/driftledger/driftledger/internal/store"
	"github.com/driftledger/driftledger/internal/store/dump"
	"github.com/driftledger/driftledger/internal/testkit/storetest"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// filled gives a store of n items, in every index and with every sort of body.
func filled(t *testing.T, n int) (dump.Store, map[store.Key]store.Item) {
	t.Helper()
	bodies := []string{`{"b": 1, "a": 1.0, "a": "<é\u2028>"}`, "", "\xff\x00\n", strings.Repeat("long\r\n", 300)}
	items, writes := map[store.Key]store.Item{}, make([]store.Write, n)
	for i := range writes {
		w := &writes[i]
		w.Key = store.At(fmt.Sprint("p#", i%7), fmt.Sprintf("%04d", i))
		w.Version, w.Body = int64(i)+1<<60, []byte(bodies[i%len(bodies)])
		if index := store.Index(i) % store.IndexCount; index > 0 {
			w.Indexed.Set(index, store.At("by#é", w.Sort))
		}
		items[w.Key] = w.Item
	}
	s := storetest.SQLite(t)
	_, err := s.Put(t.Context(), writes...)
	check(t, err)
	return s, items
}

func export(t *testing.T, s dump.Store) []byte {
	t.Helper()
	var file bytes.Buffer
	_, err := dump.Write(t.Context(), &file, s, time.Date(2026, 12, 1, 0, 0, 0, 0, time.UTC))
	check(t, err)
	return file.Bytes()
}

func load(t *testing.T, file []byte, into dump.Store) (int, error) {
	t.Helper()
	f, err := dump.Check(t.Context(), bytes.NewReader(file))
	check(t, err)
	return f.Load(t.Context(), into)
}

func requireItems(t *testing.T, s dump.Store, want map[store.Key]store.Item) {
	t.Helper()
	got := map[store.Key]store.Item{}
	for item, err := range s.All(t.Context()) {
		check(t, err)
		got[item.Key] = item
	}
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Fatal(diff)
	}
}

func TestRoundTrip(t *testing.T) {
	first, items := filled(t, 1100) // more than a page, and than a batch
	from := first
	for _, to := range []dump.Store{storetest.Dynamo(t, storetest.Cloud(t)), storetest.SQLite(t)} {
		_, err := load(t, export(t, from), to)
		check(t, err)
		requireItems(t, to, items)
		from = to
	}
	if !bytes.Equal(export(t, first), export(t, from)) {
		t.Error("equal ledgers gave different dumps")
	}
}

// interrupted makes half of a Put, and fails.
type interrupted struct{ dump.Store }

func (s interrupted) Batch(_ context.Context, work func(store.Store) error) error { return work(s) }

func (s interrupted) Put(ctx context.Context, writes ...store.Write) ([]store.Key, error) {
	if len(writes) == 1 {
		return s.Store.Put(ctx, writes...)
	}
	_, err := s.Store.Put(ctx, writes[:len(writes)/2]...)
	return nil, errors.Join(err, context.Canceled)
}

func TestLoadRunsAgain(t *testing.T) {
	from, items := filled(t, 20)
	file := export(t, from)
	storetest.Each(t, func(t *testing.T, s store.Store) {
		into := s.(dump.Store)
		if _, err := load(t, file, interrupted{into}); !errors.Is(err, context.Canceled) {
			t.Fatalf("got %v, want the interruption", err)
		}
		if dump.RefuseUnfinished(t.Context(), into) == nil {
			t.Error("half a ledger passes for a whole one")
		}
		for _, want := range []int{10, 20} {
			if held, err := load(t, file, into); err != nil || held != want {
				t.Fatalf("found %d items there (%v), want %d", held, err, want)
			}
			requireItems(t, into, items)
		}
	})
}

func TestLoadRefusesOtherData(t *testing.T) {
	from, items := filled(t, 3)
	file := export(t, from)
	for name, alter := range map[string]func(*store.Item){
		"key":     func(i *store.Item) { i.Sort = "other" },
		"version": func(i *store.Item) { i.Version++ },
		"body":    func(i *store.Item) { i.Body = []byte("other") },
		"index":   func(i *store.Item) { i.Indexed.Set(store.Pending, i.Key) },
	} {
		t.Run(name, func(t *testing.T) {
			into, other := storetest.SQLite(t), items[store.At("p#0", "0000")]
			alter(&other)
			check(t, into.Commit(t.Context(), store.Write{Item: other}))
			if _, err := load(t, file, into); !errors.Is(err, dump.ErrOtherData) {
				t.Errorf("got %v, want a refusal", err)
			}
			requireItems(t, into, map[store.Key]store.Item{other.Key: other})
		})
	}
}

func TestCheckNamesDamage(t *testing.T) {
	from, _ := filled(t, 4)
	unpacker, err := gzip.NewReader(bytes.NewReader(export(t, from)))
	check(t, err)
	text, err := io.ReadAll(unpacker)
	check(t, err)
	lines := slices.Collect(strings.Lines(string(text)))
	replace := func(from, to string) string { return strings.Replace(string(text), from, to, 1) }
	for _, c := range []struct{ text, want string }{
		{replace("long", "lung"), "line 5: its checksum is wrong"},
		{replace(lines[2], ""), "line 3: its checksum is wrong"},
		{replace(lines[2], lines[2]+lines[2]), "line 4: its checksum is wrong"},
		{replace(lines[2], "{\n"), "line 3: it is not a line of a dump"},
		{replace(lines[4], ""), "line 5: the trailer counts 4 items, but 3"},
		{replace(lines[5], ""), "line 6: the file is cut short"},
		{replace("2026", "2025"), "line 6: the trailer's hash"},
		{string(text) + lines[1], "line 7: there is more after the trailer"},
		{replace(`"version":1,`, `"version":2,`), "upgrade driftledger"},
		{replace(`"ledger_format":`, `"ledger_format":9`), "upgrade driftledger"},
		{`{"Records":[]}`, "not a ledger's dump"},
	} {
		var file bytes.Buffer
		packer := gzip.NewWriter(&file)
		_, err := io.WriteString(packer, c.text)
		check(t, errors.Join(err, packer.Close()))
		if _, err := dump.Check(t.Context(), bytes.NewReader(file.Bytes())); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func TestCheckFindsEveryCut(t *testing.T) {
	from, _ := filled(t, 4)
	file := export(t, from)
	const gzipHeader = 10
	for size := range file {
		want := "cut short"
		if size < gzipHeader {
			want = "not a ledger's dump"
		}
		if _, err := dump.Check(t.Context(), bytes.NewReader(file[:size])); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("the first %d of %d bytes: got %v, want %q", size, len(file), err, want)
		}
	}
}

func TestADumpNamesThePresentFormat(t *testing.T) {
	from, _ := filled(t, 1)
	unpacker, err := gzip.NewReader(bytes.NewReader(export(t, from)))
	check(t, err)
	text, err := io.ReadAll(unpacker)
	check(t, err)
	header, _, _ := strings.Cut(string(text), "\n")
	if !strings.Contains(header, fmt.Sprintf(`"ledger_format":%d,`, store.Format)) {
		t.Errorf("the header is %s", header)
	}
}
