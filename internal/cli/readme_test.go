package cli_test

import (
	"io"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/driftledger/driftledger/internal/cli"
)

func TestTheReadmeQuotesTheDemo(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	readme, err := os.ReadFile("../../README.md")
	if err != nil {
		t.Fatal(err)
	}
	_, steps, _ := strings.Cut(string(readme), "| Step |")
	steps, _, _ = strings.Cut(steps, "\n\n")
	quotes := regexp.MustCompile("`([^`]+)`|\"([^\"]+)\\.\"").FindAllStringSubmatch(steps, -1)
	var demo strings.Builder
	if status := cli.Run(t.Context(), []string{"demo"}, plainEnv(&demo, io.Discard)); status != 0 || len(quotes) == 0 {
		t.Fatalf("demo exited with %d; README.md has %d quotes in its steps", status, len(quotes))
	}
	for _, quote := range quotes {
		if text := quote[1] + quote[2]; !strings.Contains(demo.String(), text) {
			t.Errorf("README.md has %q, but demo prints:\n%s", text, &demo)
		}
	}
}
