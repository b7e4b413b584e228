package origin

import (
	"flag"
	"os"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

func TestRunInFollowsItsGrammar(t *testing.T) {
	grammar := regexp.MustCompile(`\b(run-[0-9A-Za-z]{16})\b|^AWSCodeBuild-([-0-9a-f]{36})$|\b(0[0-9A-HJKMNP-TV-Z]{25})\b|[-_.@=](\d{1,12})(?:[-_.]\d{1,2})?$`)
	pieces := rapid.SliceOfN(rapid.SampledFrom([]string{
		"-", "_", ".", "@", "=", "gha", "7", "42", "-1", "-8421", "123456789012", "run", "run-", "CZcmD7eagjhyX0vN",
		"AWSCodeBuild-", "0f8fad5b-d9cb-469f-a165-70867728950e", "01HZX3K9Q7M2N4P6R8T0V1W2Y3",
	}), 0, 7)
	rapid.Check(t, func(t *rapid.T) {
		all := pieces.Draw(t, "pieces")
		for i := range all {
			session, want := strings.Join(all[i:], ""), ""
			if found := grammar.FindStringSubmatch(session); found != nil {
				want = strings.Join(found[1:], "")
			}
			if got := runIn(session); got != want {
				t.Fatalf("%q gives %q, want %q", session, got, want)
			}
		}
	})
}
