package ownership

import (
	"strings"

	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/internal/redact"
	"github.com/driftledger/driftledger/internal/terraform"
	"github.com/driftledger/driftledger/internal/terraform/setting"
	"github.com/driftledger/driftledger/internal/terraform/state"
)

// Value gives what the state holds for a setting.
func (c *Claim) Value(path string) setting.Value {
	if c.Values != nil {
		return c.Values.Get(c.Type, path)
	}
	// Format 1 kept only some settings and tags, so one that it does not list is not known to be absent.
	if text, listed := c.Settings[path]; listed && !strings.HasSuffix(path, "#") && redact.Name.Keeps(text) {
		return setting.Of(text)
	}
	for key, text := range c.Tags {
		if setting.Key("tags", key) == path {
			return setting.OfEntry(key, text)
		}
	}
	return setting.Unknown
}

// ForgetSettings leaves what identifies the instance, and what its code ignores.
func (c *Claim) ForgetSettings() {
	c.Values, c.Settings, c.AppliedCode, c.SelectsWrites = nil, nil, nil, false
	if c.Code != nil {
		code := *c.Code
		code.Values, code.Sets, code.Unknown = nil, nil, []string{""}
		c.Code = &code
	}
}

func values(in *state.Instance) setting.Values {
	if terraform.IsCloudControl(in.Type) { // the catalog has none of its arguments
		return setting.Values{"": setting.Unknown}
	}
	if in.Values != "" {
		return setting.Read(setting.Source{Type: in.Type, JSON: in.Values, Hidden: in.Sensitive})
	}
	return setting.ReadFlat(in.Type, in.Attributes)
}

func selectsWrites(in *state.Instance) bool {
	return in.Type == "aws_cloudtrail" && setting.SelectsWrites(gjson.Get(in.Values, "event_selector"), gjson.Get(in.Values, "advanced_event_selector"))
}

// secretName reports whether an attribute is named like something that holds a secret. A secret_id only refers to one.
func secretName(name string) bool { return stem(name) == name && !redact.Argument(name).Open() }

// tags gives an instance's tags, with those that the provider adds to all.
func tags(in *state.Instance) map[string]string {
	var found map[string]string
	for _, a := range in.Attributes {
		key, ok := strings.CutPrefix(a.Path, "tags.")
		if !ok {
			key, ok = strings.CutPrefix(a.Path, "tags_all.")
		}
		if !ok || key == "#" || !redact.KeepsEntry(key, a.Value) {
			continue
		}
		if found == nil {
			found = map[string]string{}
		}
		found[key] = a.Value
	}
	return found
}
