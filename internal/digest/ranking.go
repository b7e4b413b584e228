package digest

import (
	"cmp"
	"slices"
	"strings"
)

const (
	maxRanked   = 25
	maxCounted  = 2000
	longestName = 200
)

// Ranking is the largest counts, largest first, and the sum of the rest.
type Ranking struct {
	Top    []Count `json:"top"`
	Others int     `json:"others"`
}

// Count is how many go to one name.
type Count struct {
	Name  string `json:"name"`
	Count int    `json:"count"`
}

// Of gives a name's count, or nil if it may be among the others.
func (r Ranking) Of(name string) *float64 {
	for _, c := range r.Top {
		if c.Name == name {
			return new(float64(c.Count))
		}
	}
	if r.Others > 0 {
		return nil
	}
	return new(0.0)
}

// Total sums every count.
func (r Ranking) Total() int {
	total := r.Others
	for _, c := range r.Top {
		total += c.Count
	}
	return total
}

// A counter ranks names in bounded memory. Past maxCounted names it moves the rarer half to the
// others: the total stays exact, and a name's count is a lower bound.
type counter struct {
	counts map[string]int
	others int
}

func (c *counter) add(name string) {
	if c.counts == nil {
		c.counts = map[string]int{}
	}
	c.counts[Clip(name, longestName)]++
	if len(c.counts) > maxCounted {
		kept := c.top(maxCounted / 2)
		clear(c.counts)
		for _, count := range kept.Top {
			c.counts[count.Name] = count.Count
		}
		c.others = kept.Others
	}
}

func (c *counter) ranking() Ranking { return c.top(maxRanked) }

func (c *counter) top(n int) Ranking {
	r := Ranking{Others: c.others}
	for name, count := range c.counts {
		r.Top = append(r.Top, Count{name, count})
	}
	slices.SortFunc(r.Top, func(a, b Count) int { return cmp.Or(b.Count-a.Count, strings.Compare(a.Name, b.Name)) })
	return r.First(n)
}

// First moves all but n to the others.
func (r Ranking) First(n int) Ranking {
	n = min(n, len(r.Top))
	return Ranking{Top: slices.Clone(r.Top[:n]), Others: Ranking{Top: r.Top[n:], Others: r.Others}.Total()}
}

// Clip cuts text to so many bytes and an ellipsis.
func Clip(text string, size int) string {
	if len(text) > size {
		text = text[:size] + "…"
	}
	return strings.ToValidUTF8(text, "")
}
