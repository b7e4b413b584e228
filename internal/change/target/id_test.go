package target_test

import (
	"flag"
	"os"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/driftledger/driftledger/internal/change/target"
)

func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

func TestGeneratedFollowsItsGrammar(t *testing.T) {
	const grammar = `[a-z][a-z0-9]*(?:-[a-z]+)*-[0-9a-f]{17}` +
		`|(?:acl|ami|cgw|dopt|eipalloc|eipassoc|eni|fs|fsmt|i|igw|pcx|pl|rtb|rtbassoc|sg|snap|subnet|vgw|vol|vpc|vpce|vpn)-[0-9a-f]{8}` +
		`|(?:[a-z]+-)?[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|mrk-[0-9a-f]{32}|[ZE][A-Z0-9]{11,31}`
	whole := regexp.MustCompile(`^(?:` + grammar + `)$`)
	ids, slips := rapid.StringMatching(grammar), rapid.SampledFrom([]string{"", "-", "0", "a", "g", "Z", "/", "é"})
	rapid.Check(t, func(t *rapid.T) {
		id := ids.Draw(t, "id")
		slip := slips.Draw(t, "slip")
		for i := range len(id) {
			for _, near := range []string{id[:i] + slip + id[i:], id[:i] + slip + id[i+1:], id[i:], id[:i]} {
				if want := whole.MatchString(near) && strings.ContainsAny(near, "0123456789"); target.Generated(near) != want {
					t.Fatalf("Generated(%q) is %t", near, !want)
				}
			}
		}
	})
}
