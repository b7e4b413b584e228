//go:build integration

package browser

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/driftledger/driftledger/events"
	"github.com/driftledger/driftledger/internal/cli"
)

// The resources of the sample estate's four findings. The bucket is named like a script,
// with no closing tag: the redactor would take that for a document, and remove it.
const (
	group    = "module.web.aws_security_group.this"
	role     = "aws_iam_role.checkout"
	function = "aws_lambda_function.checkout"
	bucket   = `<img src=x onerror=window.ran=1><script>`
)

func driftledger(t *testing.T, args ...string) {
	t.Helper()
	var complaints strings.Builder
	if status := cli.Run(t.Context(), args, cli.Env{
		Stdin: strings.NewReader(""), Stdout: io.Discard, Stderr: &complaints,
		Getenv: func(string) string { return "" }, Now: func() time.Time { return events.Applied().AddDate(0, 0, 1) },
	}); status != 0 {
		t.Fatalf("driftledger %s: exit status %d\n%s", strings.Join(args, " "), status, &complaints)
	}
}

// sampleReport scans the sample estate, with its bucket renamed, and gives the path of its report.
func sampleReport(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	check(t, events.WriteEstate(dir))
	t.Chdir(dir)
	trail, err := os.ReadFile(events.TrailFile)
	check(t, err)
	check(t, os.WriteFile(events.TrailFile, bytes.ReplaceAll(trail, []byte("example-orders-export"), []byte(bucket)), 0o600))
	driftledger(t, "scan", events.TrailFile, events.RepairsFile)
	driftledger(t, "report", "--out", "report.html")
	return filepath.Join(dir, "report.html")
}

// choose picks the option of a list that has a label, or its first if the label is empty.
func (p *tab) choose(list, label string) {
	p.t.Helper()
	if !evaluate[bool](p, fmt.Sprintf(`{
		const list = document.querySelector(%q), label = %q;
		list.selectedIndex = [...list.options].findIndex(o => o.text.toLowerCase().startsWith(label));
		for (const kind of ["input", "change"]) list.dispatchEvent(new Event(kind, {bubbles: true}));
		list.selectedIndex >= 0
	}`, "select"+list, label)) {
		p.t.Fatalf("%s offers no %q", list, label)
	}
}

// shows checks that the findings on show are those of some resources, and no others.
func (p *tab) shows(resources ...string) {
	p.t.Helper()
	shown := evaluate[[]string](p, `[...document.querySelectorAll("#findings details.finding")]
		.filter(f => f.checkVisibility()).map(f => f.querySelector("summary").textContent)`)
	missing := slices.ContainsFunc(resources, func(resource string) bool {
		return !slices.ContainsFunc(shown, func(summary string) bool { return strings.Contains(summary, resource) })
	})
	if missing || len(shown) != len(resources) {
		p.t.Errorf("the page shows %q, want the findings of %q", shown, resources)
	}
}

func TestFiltersNarrowTheFindings(t *testing.T) {
	p := open(t, sampleReport(t))
	p.choose("#status", "")
	p.shows(group, role, function, bucket)
	p.choose("#severity", "critical")
	p.shows(group, role)
	p.choose("#owner", "payments")
	p.shows(role)
	p.choose("#severity", "")
	p.shows(role, function)
	p.choose("#status", "reconciled")
	p.shows(function)
	p.choose("#owner", "")
	p.shows(group, function)

	p.do(chromedp.SendKeys(chromedp.CSS("input#search"), "Security_Group"))
	p.shows(group)
	p.do(chromedp.KeyEvent("zz"))
	p.shows()
	p.do(chromedp.KeyEvent(strings.Repeat(kb.Backspace, len("Security_Groupzz"))))
	p.shows(group, function)
}

func TestAFindingOpensByKeyboard(t *testing.T) {
	p := open(t, sampleReport(t))
	p.do(chromedp.Focus(chromedp.CSS("input#search")))
	for presses := 0; !evaluate[bool](p, `document.activeElement.matches("details.finding > summary")`); presses++ {
		if presses == 10 {
			t.Fatal("Tab does not lead from the search box to a finding")
		}
		p.do(chromedp.KeyEvent(kb.Tab))
	}
	for presses, want := range []bool{false, true, false} {
		if got := evaluate[bool](p, `document.activeElement.nextElementSibling.checkVisibility()`); got != want {
			t.Errorf("after %d presses of Enter, the finding is open: %t", presses, got)
		}
		p.do(chromedp.KeyEvent(kb.Enter))
	}
}

func TestANameLikeAScriptStaysText(t *testing.T) {
	p := open(t, sampleReport(t))
	p.do(chromedp.SendKeys(chromedp.CSS("input#search"), "<script>"))
	p.shows(bucket)
	if evaluate[bool](p, `"ran" in window || document.querySelector("img[onerror]") !== null`) {
		t.Error("the bucket's name became part of the page")
	}
}

func TestNothingOverflowsAPhone(t *testing.T) {
	demo := filepath.Join(t.TempDir(), "estate")
	driftledger(t, "demo", "--out", demo)
	for name, file := range map[string]string{"one day": sampleReport(t), "nine weeks": filepath.Join(demo, "report.html")} {
		t.Run(name, func(t *testing.T) {
			p := open(t, file)
			p.do(chromedp.EmulateViewport(360, 740))
			p.choose("#status", "")
			if over := evaluate[int](p, `
				for (const details of document.querySelectorAll("details")) details.open = true;
				document.documentElement.scrollWidth - document.documentElement.clientWidth`); over > 0 {
				t.Errorf("the page is %d px wider than the screen", over)
			}
		})
	}
}
