package lookup

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/driftledger/driftledger/internal/ledger"
)

// ByID finds the finding or change with an id, which may have been typed in capitals. since and until are as for Change.
func ByID(ctx context.Context, l *ledger.Ledger, id string, since, until time.Time) (*Details, error) {
	lower := strings.ToLower(id)
	if strings.HasPrefix(lower, "f-") {
		return Finding(ctx, l, id)
	}
	details, err := Change(ctx, l, id, since, until)
	if errors.Is(err, ErrNoChange) && lower != id {
		return Change(ctx, l, lower, since, until)
	}
	return details, err
}

// Resources finds what a person may mean by a name: the resources at that Terraform address, or else at
// that address within a module, or else those with that id, name or ARN. accounts are where to look for those.
func Resources(ctx context.Context, l *ledger.Ledger, name string, accounts []string) ([]*Blame, error) {
	if MayBeAddress(name) {
		for _, pattern := range []string{name, "module.*." + name} {
			found, err := resourcesAt(ctx, l, ledger.AddressPattern(pattern))
			if err != nil || len(found) > 0 {
				return found, err
			}
		}
	}
	return resourcesNamed(ctx, l, name, accounts)
}

// MayBeAddress reports whether a text starts as a Terraform address does.
func MayBeAddress(text string) bool {
	return regexp.MustCompile(`^(module|[a-z0-9]+_[\w*]+)\.`).MatchString(text)
}

// ResolveAddresses takes each filter's resource for an address if a state has had one of that name.
// It fails on an address that no state has had.
func ResolveAddresses(ctx context.Context, l *ledger.Ledger, filters []ledger.Filter) error {
	indexed := map[ledger.AddressPattern]bool{}
	for i := range filters {
		f := &filters[i]
		pattern := f.Address
		if pattern == "" && MayBeAddress(f.Resource) {
			pattern = ledger.AddressPattern(f.Resource)
		}
		if _, asked := indexed[pattern]; !asked && pattern != "" {
			tenures, err := l.TenuresAt(ctx, "", pattern)
			if err != nil {
				return err
			}
			indexed[pattern] = len(tenures) > 0
		}
		switch {
		case !indexed[pattern] && f.Address != "":
			return fmt.Errorf("no indexed state has had the address %q\ngive it as `terraform state list` does, in quotes if it has [ or *", pattern)
		case indexed[pattern] && f.Address == "":
			f.Address, f.Resource = pattern, ""
		}
	}
	return nil
}
