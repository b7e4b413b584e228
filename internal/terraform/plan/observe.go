package plan

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/driftledger/driftledger/internal/redact"
	"github.com/driftledger/driftledger/internal/terraform/setting"
)

// observe says what the plan shows of each AWS resource.
func (d *document) observe(state string, at time.Time) Plan {
	plan := Plan{
		Summary:      Summary{State: state, Time: at, Diffs: map[string]string{}, IgnoresTags: d.Configuration.ignoresTags()},
		Observations: map[string]*Observation{},
	}
	given, blocks, refreshed := variables{}, map[string]block{}, d.refreshed()
	for name, variable := range d.Variables {
		given[name] = string(variable.Value)
	}
	d.Configuration.Root.blocks("", given, blocks)
	unplanned, existing := maps.Clone(refreshed), d.existing()
	for c := range managed(d.Changes) {
		if !c.does("no-op") {
			plan.Diffs[c.Address] = c.digest()
		}
		if !c.isAWS() {
			continue
		}
		b := blocks[c.block()]
		o := c.observation(cmp.Or(refreshed[c.Address], refreshed[c.PreviousAddress]), arguments(b.expressions))
		delete(unplanned, c.Address)
		delete(unplanned, c.PreviousAddress)
		o.Constants, o.Pending = b.constants(c), c.pending(o)
		plan.Observations[c.Address] = o
		// A plan that has seen no resource cannot be told from that of an empty workspace.
		plan.Exhaustive = plan.Exhaustive || o.Action != Create || o.Gone
		if o.Action == Create && !o.Gone {
			plan.Creates = append(plan.Creates, c.Type)
			plan.NewParts = append(plan.NewParts, c.parts()...)
			o.Pending = c.missingParts(existing)
		}
	}
	plan.NewParts = sortedParts(plan.NewParts)
	slices.Sort(plan.Creates)
	plan.Creates = slices.Compact(plan.Creates)
	for _, found := range unplanned {
		plan.noteLapse(found)
	}
	return plan
}

// noteLapse takes what the refresh found of an instance that has no planned change, and notes a part that is gone from both AWS and the code.
func (p Plan) noteLapse(found *change) {
	if !found.does("delete") {
		return
	}
	parts := slices.DeleteFunc(found.Before.OwnParts(found.Type), func(path string) bool {
		return slices.ContainsFunc(p.NewParts, func(part NewPart) bool { return part.Path == path })
	})
	if len(parts) > 0 {
		p.Observations[found.Address] = &Observation{Action: Lapse, ID: found.ID, ARN: found.ARN, Leaves: parts}
	}
}

// missingParts lists the parts that the planned instance would be, and that AWS lacks. No refresh reads what is not in
// the state, so only a whole that the instance names can show that.
func (c *change) missingParts(byID map[setting.Value][]*change) []string {
	return slices.DeleteFunc(c.After.OwnParts(c.Type), func(path string) bool {
		lacked := false
		for _, argument := range c.After {
			for _, whole := range byID[argument] {
				if holding, _ := whole.Before.Holder(whole.Type, path); holding.Argument == "" {
					continue
				}
				if whole.Before.Get(whole.Type, path) != setting.Absent {
					return true
				}
				lacked = true
			}
		}
		return !lacked
	})
}

// existing gives the instances that the refresh read, by id.
func (d *document) existing() map[setting.Value][]*change {
	byID := map[setting.Value][]*change{}
	for c := range managed(d.Changes) {
		if c.ID != "" {
			id := setting.Of(c.ID)
			byID[id] = append(byID[id], c)
		}
	}
	return byID
}

// pending lists the settings that an update or a replacement would alter, other than those that the refresh found changed.
func (c *change) pending(o *Observation) []string {
	if o.Action != Update && o.Action != Replace {
		return nil
	}
	var paths []string
	for _, path := range slices.AppendSeq(slices.Collect(maps.Keys(c.Before)), maps.Keys(c.After)) {
		altered := slices.Contains(c.Altered, setting.Attribute(path)) || setting.Shared(path)
		if altered && c.listed(c.Before, path).Differs(c.listed(c.After, path)) && !slices.Contains(o.Undoes, path) {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// refreshed gives what the refresh found changed, by address.
func (d *document) refreshed() map[string]*change {
	found := map[string]*change{}
	for c := range managed(d.Drift) {
		found[c.Address] = c
	}
	return found
}

// parts lists the parts of some whole that the planned instance would be.
func (c *change) parts() []NewPart {
	var (
		parts     []NewPart
		arguments []setting.Value
	)
	for path, value := range c.After {
		if holding, held := c.After.Holder(c.Type, path); held && holding.Argument == "" {
			parts = append(parts, NewPart{Path: path})
		} else if value.Comparable() {
			arguments = append(arguments, value)
		}
	}
	slices.Sort(arguments)
	for i := range parts {
		parts[i].Arguments = arguments
	}
	return parts
}

// observation joins a planned change to what the refresh found, if anything, and to the arguments that the code sets.
func (c *change) observation(found *change, sets []string) *Observation {
	o := &Observation{Action: c.action(), ID: c.ID, ARN: c.ARN, MovedFrom: c.PreviousAddress, Before: c.Before, Sets: sets}
	if o.Action != NoOp {
		o.After, o.Changed, o.Replacing = c.After, c.Altered, c.Replacing
	}
	switch {
	case found == nil:
	case found.does("delete"):
		o.Gone, o.ID, o.ARN, o.MovedFrom = o.Action == Create, found.ID, found.ARN, cmp.Or(o.MovedFrom, found.PreviousAddress)
	case o.Action != Destroy:
		o.Drifted = found.Altered
		o.Undoes, o.Leaves = c.sortOut(found, o.Sets)
	}
	if redact.SecretID(c.Type) {
		o.ID = ""
	}
	return o
}

func (c *change) action() Action {
	switch {
	case c.does("no-op"):
		return NoOp
	case c.does("create") && len(c.Actions) > 1:
		return Replace
	case c.does("create"):
		return Create
	case c.does("update"):
		return Update
	}
	return Destroy
}

// sortOut lists the settings that the refresh found changed: those that the planned change would alter again, and the rest.
func (c *change) sortOut(found *change, sets []string) (undone, left []string) {
	var hidden []string
	for _, path := range slices.AppendSeq(slices.Collect(maps.Keys(found.Before)), maps.Keys(found.After)) {
		argument := setting.Attribute(path)
		was, is, will := c.listed(found.Before, path), c.listed(found.After, path), c.listed(c.After, path)
		switch {
		case slices.Contains(c.Unknown, argument) && will == setting.Unknown && !slices.Contains(sets, argument):
			// AWS gives it a new value with any update, as it does a version number.
		case was.Comparable() && is.Comparable():
			if was != is && is != will {
				undone = append(undone, path)
			} else if was != is {
				left = append(left, path)
			}
		case slices.Contains(found.Altered, argument) && slices.Contains(c.Altered, argument):
			hidden = append(hidden, argument)
		}
	}
	// An argument with a secret in it stands for the change, unless a setting in it that can be shown does.
	for _, argument := range hidden {
		if !slices.ContainsFunc(slices.Concat(undone, left), func(path string) bool { return setting.Under(path, argument) }) {
			undone = append(undone, argument)
		}
	}
	slices.Sort(undone)
	slices.Sort(left)
	return slices.Compact(undone), slices.Compact(left)
}

// listed gives an instance's value for a path that it, or another side of it, lists. A part that it is not is Absent.
func (c *change) listed(values setting.Values, path string) setting.Value {
	if _, held := values.Holder(c.Type, path); !held {
		return setting.Absent
	}
	return setting.Normal(c.Type, path, values.Get(c.Type, path))
}

// digest stands for what is planned. It covers only the names of secrets.
func (c *change) digest() string {
	text := fmt.Appendf(nil, "%q%q", c.Actions, c.Altered)
	for _, argument := range c.Altered {
		text = fmt.Appendf(text, "%q%q", c.Before.Get(c.Type, argument), c.After.Get(c.Type, argument))
	}
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:8])
}
