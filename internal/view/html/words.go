package html

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/view"
)

// A unit puts a figure into words.
type unit func(float64) string

var (
	number     unit = tenths
	percentage unit = text.Percent
	duration   unit = func(hours float64) string {
		switch {
		case hours > 0 && hours < 1:
			return tenths(math.Ceil(60*hours)) + " min"
		case hours < 48:
			return tenths(hours) + " h"
		}
		return tenths(hours/24) + " d"
	}
)

// of gives a dash for a figure that is not known.
func (u unit) of(value *float64) string {
	if value == nil {
		return "–"
	}
	return u(*value)
}

func withCommas(n int) string { return humanize.Comma(int64(n)) }

func tenths(value float64) string { return strconv.FormatFloat(math.Round(10*value)/10, 'f', -1, 64) }

// words spaces out a name such as plan_clean.
func words(name any) string { return strings.ReplaceAll(fmt.Sprint(name), "_", " ") }

// clip bounds users' text, and disarms characters that would reorder what is around it.
func clip(t string) string { return text.Clip(t, 400) }

func accountName(cfg *config.Config, id string) string {
	return cmp.Or(cfg.AccountName(id), id, "unknown account")
}

func ownerName(name string, unowned bool) string {
	if unowned {
		return view.Owner(name, unowned)
	}
	return name
}

func first[T any](all []T, n int) []T { return all[:min(n, len(all))] }

func last[T any](all []T, n int) []T { return all[max(0, len(all)-n):] }
