package view

import (
	"fmt"
	"strings"
	"time"

	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/gap"
)

// Gap puts a gap into a sentence. The configuration, which may be nil, names its account.
func Gap(g gap.Gap, cfg *config.Config) string {
	place := Place(gap.Place{Account: g.Account, Region: g.Region}, cfg)
	if g.Cause == gap.LoggingOff {
		return fmt.Sprintf("Logging was off for a trail of %s %s.", place, during(g.Since.UTC(), g.Until.UTC()))
	}
	return fmt.Sprintf("No records of %s were read %s.", place, during(g.Since.UTC(), g.Until.UTC()))
}

// Place names an account, and its region if it has one. The configuration may be nil.
func Place(p gap.Place, cfg *config.Config) string {
	place := text.Clip(p.Account, MaxName)
	if cfg != nil && cfg.AccountName(p.Account) != "" {
		place = fmt.Sprintf("%s (%s)", text.Clip(cfg.AccountName(p.Account), MaxName), place)
	}
	if p.Region != "" {
		place += " in " + text.Clip(p.Region, MaxName)
	}
	return place
}

// during gives whole days by their dates alone. Both ends are included.
func during(since, until time.Time) string {
	midnight := func(t time.Time) bool { return t.Equal(t.Truncate(24 * time.Hour)) }
	first, last := since.Format(time.DateOnly), until.Format(time.DateOnly)
	switch {
	case !midnight(since) || !midnight(until.Add(time.Second)):
		return fmt.Sprintf("from %s to %s UTC", Minute(since), Minute(until))
	case first == last:
		return "on " + first
	}
	return fmt.Sprintf("from %s to %s", first, last)
}

// UnreadStates says what it means that so many states could not be read, given the names of at least the first.
func UnreadStates(count int, names []string) string {
	const named, longest = 3, 50
	var shown []string
	for _, name := range names[:min(named, len(names))] {
		shown = append(shown, text.Clip(name, longest))
	}
	if count > len(shown) {
		shown = append(shown, "…")
	}
	return fmt.Sprintf("%s could not be read (%s), so managed resources may be listed as unmanaged",
		text.Count(count, "state"), strings.Join(shown, ", "))
}
