package setting

import "slices"

// OfEventTarget gives the value of an event rule's target that has no settings but these.
func OfEventTarget(arn, role, inputPath string) Value {
	if arn == "" {
		return Unknown
	}
	return ofFields(arn, role, inputPath)
}

// plainTarget lists the attributes that name a target, steer the provider, or are compared.
var plainTarget = []string{"id", "region", "rule", "event_bus_name", "target_id", "force_destroy", "arn", "role_arn", "input_path"}

func readEventTarget(o object, m members) {
	other := func(name string) bool { return !slices.Contains(plainTarget, Attribute(name)) }
	value := o.unless(OfEventTarget(o.text("arn"), o.text("role_arn"), o.text("input_path")), "role_arn", "input_path")
	if slices.ContainsFunc(o.hidden, other) || slices.ContainsFunc(o.members, func(m member) bool { return other(m.name) }) {
		value = Unknown
	}
	m.put(o.text("target_id"), value)
}
