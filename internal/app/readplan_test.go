package app

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/driftledger/driftledger/internal/terraform"
	"github.com/driftledger/driftledger/internal/terraform/plan"
)

// Were any of the file decoded, it would be refused as no JSON.
func TestAPlanOverTheLimitIsNotDecoded(t *testing.T) {
	file, err := os.Create(filepath.Join(t.TempDir(), "plan.json"))
	if err != nil {
		t.Fatal(err)
	}
	if err := file.Truncate(terraform.MaxSize + 1); err != nil {
		t.Fatal(err)
	}
	for name, body := range map[string]io.Reader{"file": file, "pipe": io.MultiReader(file)} {
		if _, err := readPlan(body, "network", time.Time{}); !errors.Is(err, plan.ErrTooLarge) {
			t.Errorf("from a %s: %v", name, err)
		}
	}
	if err := file.Close(); err != nil {
		t.Fatal(err)
	}
}

func TestALargePlanIsReadFromAPipe(t *testing.T) {
	text := `{"format_version":"1.2","planned_values":{},` + strings.Repeat(" ", planInMemory) + `"timestamp":"2026-12-01T09:30:00Z"}`
	if p, err := readPlan(io.MultiReader(strings.NewReader(text)), "network", time.Time{}); err != nil || p.Time.Year() != 2026 {
		t.Errorf("a plan of %v: %v", p.Time, err)
	}
}
