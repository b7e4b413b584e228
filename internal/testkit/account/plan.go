package account

import (
	"maps"
	"reflect"
	"slices"
	"time"
)

func planFile(held []*History, at time.Time) []byte {
	drift, changes, prior, planned := []object{}, []object{}, []object{}, []object{}
	applyable := false
	for _, h := range held {
		stored := h.instances(h.label, h.state, h.attached, h.listed)
		refreshed := h.instances(h.label, h.live, h.stillAttached(), h.live)
		for _, c := range h.compare(stored, refreshed) {
			if c.action() != "no-op" {
				drift = append(drift, c.inPlan())
			}
		}
		for _, c := range h.compare(refreshed, h.target()) {
			changes, applyable = append(changes, c.inPlan()), applyable || c.action() != "no-op"
			if c.before != nil {
				prior = append(prior, c.header().with(object{"values": c.before}))
			}
			if c.after != nil {
				planned = append(planned, c.header().with(object{"values": c.after}))
			}
		}
	}
	m := moduleOf(held)
	return encode(object{
		"format_version": "1.2", "terraform_version": "1.15.5", "timestamp": at.Format(time.RFC3339),
		"applyable": applyable, "complete": true, "errored": false, "variables": m.variables,
		"resource_drift": drift, "resource_changes": changes,
		"planned_values": object{"root_module": object{"resources": planned}},
		"prior_state":    object{"format_version": "1.0", "values": object{"root_module": object{"resources": prior}}},
		"configuration": object{
			"root_module": object{"resources": m.resources},
			"provider_config": object{"aws": object{"name": "aws", "full_name": provider, "expressions": object{
				"region":       text(Region).inPlan(),
				"default_tags": []object{{"tags": object{"constant_value": object{"env": "prod"}}}},
			}}},
		},
	})
}

// target gives the instances as a refreshed apply would leave them.
func (h *History) target() []instance {
	if h.code == nil {
		return nil
	}
	after := h.configuration()
	if h.exists() {
		for _, s := range h.where(func(s setting) bool { return s.class == attachment || !h.enforces(s) }) {
			after[s.name] = h.live[s.name]
		}
	}
	return h.instances(h.label, after, h.attachments(), h.attachments())
}

// change is an entry of resource_changes or resource_drift.
type change struct {
	instance
	previousAddress string
	before, after   object
	unknown         object
}

func (h *History) compare(before, after []instance) []change {
	var changes []change
	for _, i := range before {
		c := change{instance: i, before: i.attributes, unknown: object{}}
		if i.resourceType == h.kind.terraform && h.stateLabel != h.label {
			c.previousAddress = i.resourceType + "." + h.stateLabel
		}
		changes = append(changes, c)
	}
	for _, i := range after {
		if at := slices.IndexFunc(changes, func(c change) bool { return c.address() == i.address() }); at >= 0 {
			changes[at].after = i.attributes
		} else {
			changes = append(changes, creation(i))
		}
	}
	return changes
}

// creation leaves out what only AWS can give a new instance.
func creation(i instance) change {
	c := change{instance: i, after: maps.Clone(i.attributes), unknown: object{}}
	for _, name := range []string{"id", "arn", "url", "qualified_arn", "version", "owner_id", "managed_policy_arns", "policy"} {
		if value, has := c.after[name]; has && (name != "policy" || value == "") {
			delete(c.after, name)
			c.unknown[name] = true
		}
	}
	return c
}

func (c change) action() string {
	switch {
	case c.before == nil:
		return "create"
	case c.after == nil:
		return "delete"
	case reflect.DeepEqual(c.before, c.after):
		return "no-op"
	}
	return "update"
}

func (c change) header() object {
	return object{"address": c.address(), "mode": "managed", "type": c.resourceType, "name": c.label, "provider_name": provider}
}

func (c change) inPlan() object {
	entry := c.header().with(object{"change": object{
		"actions": []string{c.action()}, "before": c.before, "after": c.after, "after_unknown": c.unknown,
		"before_sensitive": sensitive(c.before), "after_sensitive": sensitive(c.after),
	}})
	if c.previousAddress != "" {
		entry["previous_address"] = c.previousAddress
	}
	return entry
}

// sensitive is how a plan says that none of an instance's attributes is a secret.
func sensitive(attributes object) any {
	if attributes == nil {
		return false
	}
	return object{}
}
