package survey

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/driftledger/driftledger/internal/base/text"
)

// nameAccounts takes the names that Organizations gave. An account with none is named after its states' folder, if it has one.
func (s *Survey) nameAccounts(official map[string]string) {
	s.officialNames, s.folderNames, s.accountsByName = official, s.accountFolders(), map[string]tally{}
	names := maps.Collect(maps.All(s.folderNames))
	maps.Copy(names, official)
	for id, name := range names {
		addTo(s.accountsByName, name, id)
	}
}

// accountFolders gives each account's folder, if some step of the states' paths goes one to one with most accounts.
func (s *Survey) accountFolders() map[string]string {
	var placed []*state
	for _, st := range s.statesByName() {
		if len(st.accounts) == 1 {
			placed = append(placed, st)
		}
	}
	for step := 0; ; step++ {
		accounts, folders := map[string]tally{}, map[string]tally{}
		for _, st := range placed {
			if steps := strings.Split(st.path, "/"); step < len(steps)-1 {
				addTo(accounts, steps[step], st.accounts.sole())
				addTo(folders, st.accounts.sole(), steps[step])
			}
		}
		if len(accounts) == 0 {
			return nil
		}
		names := map[string]string{}
		for folder, inside := range accounts {
			if id := inside.sole(); folders[id].sole() == folder && !accountID.MatchString(folder) {
				names[id] = folder
			}
		}
		if len(names) > 1 && 2*len(names) > len(folders) {
			return names
		}
	}
}

func addTo(tallies map[string]tally, key, value string) {
	t := tallies[key]
	t.add(value)
	tallies[key] = t
}

// accountCalled gives the account that a step of a path names, by its id or by the name that the draft gives it.
func (s *Survey) accountCalled(step string) string {
	if accountID.MatchString(step) {
		return step
	}
	return s.accountsByName[step].sole()
}

func (s *Survey) listAccounts(p *page) {
	about := "The accounts that were seen. Give each the name that alerts should show."
	if len(s.officialNames) > 0 {
		about = "The names that alerts show, from AWS Organizations."
	}
	p.section("accounts", about)
	ids := slices.AppendSeq(slices.Collect(maps.Keys(s.accounts)), maps.Keys(s.officialNames))
	slices.Sort(ids)
	for _, id := range slices.Compact(ids) {
		changes := text.Count(s.accounts[id], "change")
		switch {
		case !accountID.MatchString(id):
		case s.officialNames[id] != "":
			p.line("  %q: %s  ## %s", id, quote(s.officialNames[id]), changes)
		default:
			p.line("  # %q: %s  ## %s", id, quote(cmp.Or(s.folderNames[id], "account-"+id)), changes)
		}
	}
}
