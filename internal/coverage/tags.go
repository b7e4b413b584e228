package coverage

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/driftledger/driftledger/internal/change/ownership"
)

// Abbreviations that make a tag's key, or its value, another spelling of the same.
var (
	shortKeys   = map[string]string{"env": "environment", "app": "application"}
	shortValues = map[string]string{"prod": "production", "prd": "production", "dev": "development", "stg": "staging"}
)

func meaning(text string, short map[string]string) string {
	plain := ownership.Squash(text)
	return cmp.Or(short[plain], plain, text)
}

// tagCheck finds required tags that are missing, or spelt otherwise than most of the estate spells them.
type tagCheck struct {
	required []string
	meanings []string // of required
	uses     map[spelling]int
	usual    map[topic]string // the spelling that has most uses
}

// topic is the key of a required tag if value is empty, and otherwise one meaning of its value.
type topic struct {
	tag   int
	value string
}

type spelling struct {
	topic
	text string
}

func newTagCheck(required []string) *tagCheck {
	if required == nil {
		required = []string{"owner", "environment", "application"}
	}
	c := &tagCheck{required: required, uses: map[spelling]int{}, usual: map[topic]string{}}
	for _, key := range required {
		c.meanings = append(c.meanings, meaning(key, shortKeys))
	}
	return c
}

// spellings lists how a resource spells the keys and values of required tags. An empty tag is none.
func (c *tagCheck) spellings(tags map[string]string) []spelling {
	var found []spelling
	for key, value := range tags {
		if i := slices.Index(c.meanings, meaning(key, shortKeys)); i >= 0 && strings.TrimSpace(value) != "" {
			found = append(found, spelling{topic{tag: i}, key}, spelling{topic{i, meaning(value, shortValues)}, value})
		}
	}
	return found
}

// count takes in how one resource spells its tags.
func (c *tagCheck) count(tags map[string]string) {
	for _, s := range c.spellings(tags) {
		c.uses[s]++
		best := c.usual[s.topic]
		if n, most := c.uses[s], c.uses[spelling{s.topic, best}]; n > most || n == most && s.text > best {
			c.usual[s.topic] = s.text
		}
	}
}

// check gives what is wrong with a resource's tags, once every resource's have been counted.
func (c *tagCheck) check(tags map[string]string) (faults []Disagreement) {
	found := c.spellings(tags)
	var missing, odd []string
	for i, key := range c.required {
		if !slices.ContainsFunc(found, func(s spelling) bool { return c.meanings[s.tag] == c.meanings[i] }) {
			missing = append(missing, key)
		}
	}
	for _, s := range found {
		if s.text != c.usual[s.topic] {
			odd = append(odd, fmt.Sprintf("%q is usually %q", s.text, c.usual[s.topic]))
		}
	}
	slices.Sort(odd)
	if missing != nil {
		faults = append(faults, Disagreement{Kind: MissingTags, Detail: "lacks " + strings.Join(missing, ", ")})
	}
	if odd != nil {
		faults = append(faults, Disagreement{Kind: TagSpelling, Detail: strings.Join(odd, "; ")})
	}
	return faults
}

// checkedTags gives a resource's tags, or nil if they are not known or its class needs none.
func (r *Result) checkedTags(i int) map[string]string {
	_, tags := r.inventory.Tagged(i)
	switch o := r.outcomes[i]; o.standing.Value().class {
	case Managed:
		return cmp.Or(tags, o.holder.tags).Unpack()
	case Unmanaged:
		return tags.Unpack()
	default:
		return nil
	}
}

func (r *Result) ofTags(yield func(Disagreement) bool) {
	for i, o := range r.outcomes {
		tags := r.checkedTags(i)
		if tags == nil {
			continue
		}
		for _, d := range r.tags.check(tags) {
			d.ARN, _ = r.inventory.Tagged(i)
			if o.holder != nil {
				d.State, d.Address = o.holder.state.Name, o.holder.address
			}
			if !yield(d) {
				return
			}
		}
	}
}
