// Package adopt chooses the unmanaged resources to import, and writes their import blocks.
package adopt

import (
	"fmt"
	"strings"
	"time"

	"github.com/driftledger/driftledger/internal/coverage"
)

// Filter narrows the resources to adopt. An empty field takes all.
type Filter struct {
	Owner, Account string
	Region         string // Global takes the resources that have none
	ARNs           []string
}

// Global stands for the region of a resource that has none.
const Global = "global"

// Choose gives the unmanaged resources that f takes, in their rank, and counts those of them left
// out because something else was decided. It fails if f names a resource that it cannot give.
func Choose(measured *coverage.Result, f Filter, now time.Time) (chosen []coverage.Item, otherwise int, err error) {
	named := make(map[string]bool, len(f.ARNs)) // whether each was chosen
	for _, arn := range f.ARNs {
		named[arn] = false
	}
	for item := range measured.Ranked() {
		_, isNamed := named[item.ARN]
		switch {
		case len(named) > 0 && !isNamed, !f.takes(item):
		case decidedOtherwise(item.Decision, now):
			otherwise++
		default:
			chosen = append(chosen, item)
			if isNamed {
				named[item.ARN] = true
			}
		}
	}
	for _, arn := range f.ARNs {
		if !named[arn] {
			return nil, 0, fmt.Errorf("cannot adopt %s: %s", arn, whyNot(measured, arn, now))
		}
	}
	return chosen, otherwise, nil
}

func (f Filter) takes(item coverage.Item) bool {
	is := func(want, got string) bool { return want == "" || strings.EqualFold(strings.TrimSpace(want), got) }
	return is(f.Owner, item.Owner) && is(f.Account, item.Account) && is(f.Region, placeOf(item).region)
}

func decidedOtherwise(d *coverage.Disposition, now time.Time) bool {
	return d != nil && d.Way != coverage.WayImport && !d.Lapsed(now)
}

func whyNot(measured *coverage.Result, arn string, now time.Time) string {
	for item := range measured.Resources() {
		if item.ARN == arn {
			return whyLeftOut(item, now)
		}
	}
	return "the inventory does not list it"
}

func whyLeftOut(item coverage.Item, now time.Time) string {
	switch {
	case item.State != "":
		return "it belongs to the state " + item.State
	case decidedOtherwise(item.Decision, now):
		return fmt.Sprintf("%s decided to %s it; `driftledger unmanaged decide --way import` changes that", item.Decision.By, item.Decision.Way)
	case item.Class != coverage.Unmanaged:
		return fmt.Sprintf("its class is %s, not unmanaged", item.Class)
	default:
		return "--owner, --account or --region leaves it out"
	}
}
