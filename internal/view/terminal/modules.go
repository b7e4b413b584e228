package terminal

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/base/text/table"
	"github.com/driftledger/driftledger/internal/modules"
)

// maxUnderFlag bounds the addresses and findings that are printed under a flag.
const maxUnderFlag = 5

// flagTitles head the flags of each kind.
var flagTitles = map[modules.Kind]string{
	modules.Patched:       "Needs redesign: patched after deployment",
	modules.SameException: "Needs redesign: the same exception again",
	modules.NotApproved:   "Not approved",
	modules.Unpinned:      "Not pinned",
	modules.LocalCopy:     "Local copies of approved modules",
	modules.Behind:        "Behind the newest version in use",
	modules.NoOwner:       "No owner",
	modules.Bypassed:      "Declared directly, though a module covers it",
	modules.UnknownSource: "Source not known",
}

// WriteModules writes a review of modules.
func WriteModules(s *text.Screen, r *modules.Report) error {
	s.Print(text.Bold, "", "", fmt.Sprintf("From approved modules: %d of %s, %d of them pinned.",
		r.Total.Approved(), text.Count(r.Total.Total(), "resource"), r.Total.ApprovedPinned))
	intake := "none seen. It takes two versions of a state in the ledger to tell."
	if share := r.New.ApprovedShare; share != nil {
		intake = fmt.Sprintf("%d of %d (%.0f%%) came through approved modules.", r.New.Counts.Approved(), r.New.Counts.Total(), 100**share)
	}
	s.Print(text.Plain, "", "", "New since "+r.New.Since.Format(time.DateOnly)+": "+intake)
	out := &report{screen: s}
	out.counts("STATE", r.States)
	out.counts("OWNER", r.Owners)
	out.modules(r.Modules)
	for i, flag := range r.Flags {
		if i == 0 || flag.Kind != r.Flags[i-1].Kind {
			out.heading(flagTitles[flag.Kind])
		}
		s.Print(text.Plain, "  - ", "    ", flag.Summary)
		printSome(s, text.Address, flag.Addresses)
		printSome(s, text.Faint, flag.Findings)
	}
	return out.done()
}

func printSome(s *text.Screen, style text.Style, names []string) {
	if len(names) > maxUnderFlag {
		names = append(names[:maxUnderFlag:maxUnderFlag], fmt.Sprintf("and %d more", len(names)-maxUnderFlag))
	}
	if len(names) > 0 {
		s.Print(style, "      ", "      ", strings.Join(names, ", "))
	}
}

func (r *report) counts(by string, counts map[string]modules.Counts) {
	var rows []table.Row
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		c := counts[name]
		cells := append([]table.Cell{{Text: name}}, numbers(c.ApprovedPinned, c.ApprovedUnpinned, c.Unapproved, c.Local, c.Direct, c.Unknown)...)
		rows = append(rows, table.Row{Cells: cells})
	}
	r.tableApart([]string{by, "PINNED", "UNPINNED", "UNAPPROVED", "LOCAL", "DIRECT", "UNKNOWN"}, rows)
}

func (r *report) modules(all []modules.Module) {
	var rows []table.Row
	for _, m := range all {
		use := "in " + strings.Join(m.States, ", ")
		if len(m.Versions) > 0 {
			use = strings.Join(m.Versions, ", ") + " " + use
		}
		cells := []table.Cell{{Text: strings.ReplaceAll(string(m.Class), "_", ", ")}, {Text: cmp.Or(m.Owner, "-")}}
		rows = append(rows, table.Row{
			Cells:   append(cells, numbers(m.Resources, m.Findings, m.Exceptions)...),
			Details: []table.Detail{{Text: m.Source, Style: text.Address}, {Text: use, Style: text.Faint}},
		})
	}
	r.tableApart([]string{"MODULE", "OWNER", "RESOURCES", "FINDINGS", "EXCEPTIONS"}, rows)
}
