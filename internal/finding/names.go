package finding

import "cmp"

// Name is what people know a resource by: its Terraform address, where it has one.
func (r Resource) Name() string { return cmp.Or(r.Address, r.ID, r.ARN, "an unresolved resource") }

// Covers says which changes an exception of this scope is for.
func (s Scope) Covers() string {
	if s == TheResource {
		return "any change to the resource"
	}
	return "these changes"
}
