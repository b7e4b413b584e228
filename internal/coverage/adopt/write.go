package adopt

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/driftledger/driftledger/internal/base/text/hcltext"
	"github.com/driftledger/driftledger/internal/change/importid"
	"github.com/driftledger/driftledger/internal/coverage"
)

// File is Terraform code that imports some resources.
type File struct {
	Code    string
	Blocks  int
	Unknown int // resources that got a comment instead of a block
	// Aliases are the provider configurations that the blocks name. There are none if one serves all.
	Aliases []string
}

type place struct{ account, region string }

func placeOf(item coverage.Item) place {
	return place{cmp.Or(item.Account, "unknown"), cmp.Or(item.Region, Global)}
}

// Write gives the import blocks of ranked resources, grouped by account and region. Groups come in
// the order of their first resources. Where one provider cannot serve all, each block names its
// group's alias, as an id such as a role's name would otherwise import a namesake from elsewhere.
func Write(ranked []coverage.Item) File {
	var places []place
	groups := map[place][]coverage.Item{}
	for _, item := range ranked {
		p := placeOf(item)
		if groups[p] == nil {
			places = append(places, p)
		}
		groups[p] = append(groups[p], item)
	}
	w := writer{taken: map[string]int{}}
	w.line("# Written by driftledger adopt. Delete any block that you do not want, then run:")
	w.line("#   terraform plan -generate-config-out=generated.tf")
	aliased := spread(places)
	for _, p := range places {
		w.line("\n# ==== Account %s, %s ====", remark(p.account), remark(p.region))
		alias := ""
		if aliased {
			alias = hcltext.Label("account " + p.account + " " + p.region)
			w.Aliases = append(w.Aliases, alias)
			w.line("# Needs a provider \"aws\" block with alias = %q.", alias)
		}
		for _, item := range groups[p] {
			w.resource(item, alias)
		}
	}
	w.Code = w.code.String()
	return w.File
}

// spread reports whether places lie in more than one account or region.
func spread(places []place) bool {
	accounts, regions := map[string]bool{}, map[string]bool{}
	for _, p := range places {
		accounts[p.account], regions[p.region] = true, true
	}
	delete(accounts, "unknown")
	delete(regions, Global)
	return len(accounts) > 1 || len(regions) > 1
}

type writer struct {
	File
	code  strings.Builder
	taken map[string]int // the last suffix tried for each address in use
}

func (w *writer) line(format string, args ...any) { fmt.Fprintf(&w.code, format+"\n", args...) }

func (w *writer) resource(item coverage.Item, alias string) {
	w.line("\n# %s", remark(cmp.Or(item.ARN, item.Type+" "+item.ID)))
	if about := describe(item); about != "" {
		w.line("# %s", remark(about))
	}
	i := importid.FromARN(item.ARN)
	switch {
	case i.Type == "":
		w.Unknown++
		w.line("# No block: its Terraform type is not known.")
		return
	case i.ID == "":
		w.Unknown++
		w.line("# No block: its import id is not known. See the provider's page on %s.", i.Type)
		return
	}
	w.Blocks++
	w.line("import {\n  to = %s\n  id = %s", w.address(i), hcltext.Quote(i.ID))
	if alias != "" {
		w.line("\n  provider = aws.%s", alias)
	}
	w.line("}")
}

// address gives a Terraform address that no earlier block has.
func (w *writer) address(i importid.Import) string {
	plain := i.Type + "." + hcltext.Label(i.Name)
	address := plain
	for w.taken[address] > 0 {
		w.taken[plain]++
		address = plain + "_" + strconv.Itoa(w.taken[plain])
	}
	w.taken[address] = 1
	return address
}

func describe(item coverage.Item) string {
	var facts []string
	if item.Owner != "" {
		facts = append(facts, "owner "+item.Owner)
	}
	if item.Creator != "" {
		facts = append(facts, "created by "+item.Creator)
	}
	if !item.Created.IsZero() {
		facts = append(facts, "since "+item.Created.UTC().Format(time.DateOnly))
	}
	return strings.Join(facts, ", ")
}

// remark escapes text so that it cannot end a comment's line, or act on a terminal.
func remark(text string) string {
	quoted := strconv.Quote(text)
	return quoted[1 : len(quoted)-1]
}
