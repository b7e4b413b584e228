package trace

import (
	"maps"
	"slices"
	"strings"

	"github.com/driftledger/driftledger/internal/change/origin"
)

// sameCommit allows for an id that was cut short.
func sameCommit(a, b string) bool {
	return a != "" && b != "" && (strings.HasPrefix(a, b) || strings.HasPrefix(b, a))
}

// delivers reports whether a commit is the very code that the pull request merged, or would merge.
func (p PullRequest) delivers(commit string) bool {
	return sameCommit(p.Head, commit) || slices.ContainsFunc(p.MergedAs, func(merged string) bool { return sameCommit(merged, commit) })
}

func (p PullRequest) merged() bool { return !p.MergedAt.IsZero() }

// decisive picks, of those that hold a commit, the one that speaks for it: the first to merge it as it is, or else one that still may.
func decisive(commit string, holding []PullRequest) PullRequest {
	rank := func(p PullRequest) int {
		switch {
		case p.merged() && p.delivers(commit):
			return 0
		case p.ClosedAt.IsZero():
			return 1
		}
		return 2
	}
	return slices.MinFunc(holding, func(a, b PullRequest) int {
		if rank(a) != rank(b) {
			return rank(a) - rank(b)
		}
		return a.MergedAt.Compare(b.MergedAt)
	})
}

// approvals gives each person's last verdict before the merge, if that was to approve. The author's does not count.
func (p PullRequest) approvals(verdicts []Verdict) map[string]Verdict {
	standing := map[string]Verdict{}
	for _, v := range verdicts {
		if v.By != "" && !strings.EqualFold(v.By, p.Author) && !v.At.After(p.MergedAt) {
			standing[v.By] = v
		}
	}
	maps.DeleteFunc(standing, func(_ string, v Verdict) bool { return !v.Approves })
	return standing
}

// approvalOf judges a commit by its pull request. With no commit, it judges the pull request as it was merged.
func approvalOf(commit string, p PullRequest, verdicts []Verdict) origin.Approval {
	a := origin.Approval{Review: origin.Unapproved, Title: p.Title, PullRequestURL: p.URL, Author: p.Author}
	approvals := p.approvals(verdicts)
	switch {
	case !p.merged() && p.ClosedAt.IsZero():
		a.Why = "its pull request is not merged"
	case !p.merged():
		a.Why = "its pull request was closed, and not merged"
	case commit != "" && !p.delivers(commit):
		a.Why = "its pull request was changed after this commit, and merged with other code"
	case len(approvals) == 0:
		a.Why = "it was merged with no approval from anyone else"
	default:
		a.Review, a.Approvers = origin.Approved, slices.Sorted(maps.Keys(approvals))
		if !slices.ContainsFunc(a.Approvers, func(by string) bool { return approvals[by].Commit == "" || sameCommit(approvals[by].Commit, p.Head) }) {
			a.Why = "it was changed after it was approved"
		}
	}
	return a
}

// applicable gives the span in which a pull request's code can have been applied. A pipeline that names only the number applies before
// the merge, and what it applied before the first approval need not be what was approved.
func (p PullRequest) applicable(commit string, verdicts []Verdict) Span {
	if commit != "" {
		return Span{Since: p.OpenedAt}
	}
	span := Span{Since: p.OpenedAt, Until: p.ClosedAt}
	if approvals := slices.Collect(maps.Values(p.approvals(verdicts))); len(approvals) > 0 {
		span.Since = slices.MinFunc(approvals, func(a, b Verdict) int { return a.At.Compare(b.At) }).At
	}
	return span
}
