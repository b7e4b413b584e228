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
	tagged   []tagged
	uses     map[spelling]int
}

type tagged struct {
	item *Item
	tags map[string]string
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
	c := &tagCheck{required: required, uses: map[spelling]int{}}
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

func (c *tagCheck) add(it *Item, tags map[string]string) {
	c.tagged = append(c.tagged, tagged{it, tags})
	for _, s := range c.spellings(tags) {
		c.uses[s]++
	}
}

func (c *tagCheck) report(r *Result) {
	usual := map[topic]string{}
	for s, n := range c.uses {
		best := usual[s.topic]
		if most := c.uses[spelling{s.topic, best}]; n > most || n == most && s.text > best {
			usual[s.topic] = s.text
		}
	}
	for _, t := range c.tagged {
		found := c.spellings(t.tags)
		var missing, odd []string
		for i, key := range c.required {
			if !slices.ContainsFunc(found, func(s spelling) bool { return c.meanings[s.tag] == c.meanings[i] }) {
				missing = append(missing, key)
			}
		}
		for _, s := range found {
			if s.text != usual[s.topic] {
				odd = append(odd, fmt.Sprintf("%q is usually %q", s.text, usual[s.topic]))
			}
		}
		slices.Sort(odd)
		if missing != nil {
			r.note(Disagreement{MissingTags, t.item.ARN, t.item.State, t.item.Address, "lacks " + strings.Join(missing, ", ")})
		}
		if odd != nil {
			r.note(Disagreement{TagSpelling, t.item.ARN, t.item.State, t.item.Address, strings.Join(odd, "; ")})
		}
	}
}
