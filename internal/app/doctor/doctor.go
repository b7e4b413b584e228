// Package doctor checks a deployment, and names the fix for each fault. It changes nothing.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/aws/smithy-go"
	"golang.org/x/sync/errgroup"

	"github.com/driftledger/driftledger/internal/base/text"
)

// Status is how a check came out.
type Status string

// The statuses.
const (
	OK        Status = "ok"
	Warning   Status = "warning" // it works, but late, or it may be meant
	Fault     Status = "fault"
	Unchecked Status = "unchecked" // nothing is known either way
)

// Result is one thing that a check found.
type Result struct {
	Check  string `json:"check"`
	Status Status `json:"status"`
	Detail string `json:"detail"`
	Fix    string `json:"fix,omitempty"`
}

// Check looks at one side of a deployment. It gives at least one result.
type Check struct {
	Name string
	Run  func(context.Context) []Result
}

// Run runs the checks at once, and gives their results in the checks' order.
func Run(ctx context.Context, limit time.Duration, checks []Check) []Result {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	return each(checks, len(checks), func(check Check) []Result {
		results := check.Run(ctx)
		for i := range results {
			results[i].Check = check.Name
		}
		return results
	})
}

// each examines up to width subjects at a time, and keeps their order.
func each[T any](subjects []T, width int, examine func(T) []Result) []Result {
	results := make([][]Result, len(subjects))
	var group errgroup.Group
	group.SetLimit(width)
	for i, subject := range subjects {
		group.Go(func() error {
			results[i] = examine(subject)
			return nil
		})
	}
	_ = group.Wait() // a failure is a Result, never an error
	return slices.Concat(results...)
}

func pass(format string, args ...any) []Result {
	return []Result{{Status: OK, Detail: fmt.Sprintf(format, args...)}}
}

func fault(fix, format string, args ...any) []Result {
	return []Result{{Status: Fault, Detail: fmt.Sprintf(format, args...), Fix: fix}}
}

func warn(fix, format string, args ...any) []Result {
	return []Result{{Status: Warning, Detail: fmt.Sprintf(format, args...), Fix: fix}}
}

func unchecked(fix, format string, args ...any) []Result {
	return []Result{{Status: Unchecked, Detail: fmt.Sprintf(format, args...), Fix: fix}}
}

// unread says that a subject could not be read, which takes the IAM action given.
func unread(subject, action string, err error) []Result {
	if errors.Is(err, context.DeadlineExceeded) {
		return unchecked("Run again with a longer --timeout.", "Could not check %s: no answer in time.", subject)
	}
	reason := err.Error()
	if reply, ok := errors.AsType[smithy.APIError](err); ok {
		reason = reply.ErrorCode()
	}
	return unchecked("Run again with credentials that allow "+action+".", "Could not check %s: %s.", subject, reason)
}

// orPass gives the problems, or one pass if there are none.
func orPass(problems []Result, format string, args ...any) []Result {
	if len(problems) > 0 {
		return problems
	}
	return pass(format, args...)
}

func hasCode(err error, codes ...string) bool {
	reply, ok := errors.AsType[smithy.APIError](err)
	return ok && slices.Contains(codes, reply.ErrorCode())
}

// span gives a duration in one round unit.
func span(d time.Duration) string {
	switch {
	case d >= 48*time.Hour:
		return text.Count(int(d.Hours()/24), "day")
	case d >= 2*time.Hour:
		return text.Count(int(d.Hours()), "hour")
	}
	return text.Count(int(d.Minutes()), "minute")
}

const reapply = "Apply the Terraform module again."

// Report is the results of one run.
type Report []Result

// Count counts the results that have a status.
func (r Report) Count(status Status) (n int) {
	for _, result := range r {
		if result.Status == status {
			n++
		}
	}
	return n
}

// Print writes the report for a person. A fix that is a command is broken as a shell allows, to be copied.
func (r Report) Print(screen *text.Screen) {
	styles := map[Status]text.Style{OK: text.Green, Warning: text.Yellow, Fault: text.Alarm, Unchecked: text.Yellow}
	const margin = "           "
	for _, result := range r {
		label := fmt.Sprintf("%-*s", len(margin), result.Status)
		lines := text.Wrap(text.Clean(result.Check+": "+result.Detail), screen.Width, margin, margin)
		lines[0] = screen.Paint(styles[result.Status], label) + strings.TrimPrefix(lines[0], margin)
		screen.Line(strings.Join(lines, "\n"))
		switch {
		case strings.HasPrefix(result.Fix, "aws "):
			screen.Line(margin + "Fix: " + strings.ReplaceAll(text.Clean(result.Fix), " --", " \\\n"+margin+"  --"))
		case result.Fix != "":
			screen.Print(text.Plain, margin+"Fix: ", margin+"     ", result.Fix)
		}
	}
	screen.Line("")
	screen.Print(text.Bold, "", "", fmt.Sprintf("%s, %s, %d unchecked, %d ok.",
		text.Count(r.Count(Fault), "fault"), text.Count(r.Count(Warning), "warning"), r.Count(Unchecked), r.Count(OK)))
}
