package judge

import (
	"maps"

	"github.com/driftledger/driftledger/internal/config"
)

// FormerOwners holds, by resource id, each owner that was alerted of a change and has since left the configuration.
type FormerOwners map[string]string

// KeepConversations makes the verdict's alerts take the places of the last verdict's where only their owner's name has
// changed. A team with another name is still the team that was alerted, so nothing is withdrawn and sent anew.
// It gives the former owners that the last verdict had, with any new ones.
func (out *Verdict) KeepConversations(last *Change, former FormerOwners) FormerOwners {
	all, standing := FormerOwners{}, map[string]string{}
	for _, t := range last.Resources {
		switch _, known := out.config.Owner(t.Owner); {
		case known:
			standing[t.ID] = t.Owner
		case t.Owner != "" && t.Finding != "":
			all[t.ID] = t.Owner
		}
	}
	maps.Copy(all, former)
	for i := range out.Entries {
		a := out.Entries[i].Alert()
		if a == nil {
			continue
		}
		if owner, known := standing[a.Resource.ID]; known && owner != a.Resource.Owner {
			delete(all, a.Resource.ID) // it has gone from one team to another, which has yet to be told
		}
		if all[a.Resource.ID] != a.Resource.Owner {
			a.FormerOwner = all[a.Resource.ID]
		}
	}
	return all
}

// standingOwner gives the team that had a state when the stored verdict was reached, if there still is such a team.
func (j Judge) standingOwner(state string) string {
	if j.Standing == nil {
		return ""
	}
	for _, t := range j.Standing.Resources {
		if _, known := j.Config.Owner(t.Owner); known && t.State == state && t.OwnedBy == config.ByState {
			return t.Owner
		}
	}
	return ""
}
