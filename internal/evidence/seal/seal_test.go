package seal_test

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/driftledger/driftledger/internal/evidence/seal"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func entry(day, order string, number int) seal.Entry {
	return seal.Entry{Kind: seal.Change, Day: day, Order: order, Seal: number, Body: fmt.Appendf(nil, `{"day":%q,"kind":"change","order":%q}`, day, order)}
}

// sealed gives a chain in which seal i covers just entries[i-1].
func sealed(t *testing.T, key seal.Signer, entries []seal.Entry) (chain []seal.Signed) {
	t.Helper()
	for _, e := range entries {
		root := fmt.Sprintf("%x", sha256.Sum256(append([]byte{0}, e.Body...)))
		s, err := seal.Extend(t.Context(), chain, key, time.Unix(0, 0), []seal.Day{{Day: e.Day, Count: 1, Root: root}}, seal.PublicKey{})
		must(t, err)
		chain = append(chain, s)
	}
	return chain
}

func TestEachFaultIsNamed(t *testing.T) {
	key, err := seal.Generate()
	must(t, err)
	stranger, err := seal.Generate()
	must(t, err)
	a, b, c := entry("2026-12-01", "a", 1), entry("2026-12-01", "b", 2), entry("2026-12-03", "c", 3)
	chain, forged := sealed(t, key, []seal.Entry{a, b, c}), sealed(t, stranger, []seal.Entry{a, b, c})
	check := func(entries ...seal.Entry) error {
		checker := seal.NewChecker(chain, "", "")
		for _, e := range entries {
			if err := checker.Add(e); err != nil {
				return err
			}
		}
		return checker.Finish()
	}
	must(t, check(a, b, c))
	must(t, seal.VerifyChain(chain, key.Public()))
	must(t, seal.Continues(chain, chain[1]))

	redated := slices.Clone(chain)
	redated[2].Time = time.Unix(1, 0)
	handover, err := seal.Extend(t.Context(), forged, stranger, time.Unix(0, 0), nil, key.Public())
	must(t, err)
	for want, err := range map[string]error{
		"2026-12-01 was omitted: seal 2": check(a, c),
		"2026-12-03 was omitted":         check(a, b),
		"2026-12-01 was added: seal 2":   check(a, b, entry(b.Day, "bb", 2), c),
		`covers nothing of "2026-12-02"`: check(a, b, entry("2026-12-02", "x", 2), c),
		"2026-12-01 was edited":          check(a, entry(b.Day, "bb", 2), c),
		"out of order":                   check(b, a, c),
		"seal 2 is missing":              seal.VerifyChain([]seal.Signed{chain[0], chain[2]}, key.Public()),
		"seal 3 was altered":             seal.VerifyChain(redated, key.Public()),
		"seal 2 does not follow":         seal.VerifyChain([]seal.Signed{chain[0], forged[1]}, key.Public()),
		"another key":                    seal.VerifyChain(forged, key.Public()),
		"has signed no seal":             seal.VerifyChain(append(forged, handover), key.Public()),
		"cut short":                      seal.Continues(chain[:2], chain[2]),
		"rewritten":                      seal.Continues(chain, forged[1]),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestCanonicalKeepsLargeIntegers(t *testing.T) {
	got, err := seal.Canonical([]byte(`{ "b": 9007199254740993, "a": [1.50, "\u003c"] }`))
	must(t, err)
	if want := `{"a":[1.5,"<"],"b":9007199254740993}`; string(got) != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
