package statesource

import (
	"regexp"
	"slices"
	"strings"

	"github.com/driftledger/driftledger/internal/config"
)

// Covers reports whether some entry would give a state this name, once the state is written.
func Covers(cfg *config.Config, name string) bool {
	return slices.ContainsFunc(configured(cfg), func(p *pattern) bool { return p.names(cfg).MatchString(name) })
}

// names matches the names that the entry can give. It names a state whose holes hold markers, and widens those.
func (p *pattern) names(cfg *config.Config) *regexp.Regexp {
	const anyText, oneSegment = "\x00", "\x01"
	f := filling{path: p.literals[0]}
	for i, hole := range p.holes {
		marker := oneSegment
		if hole == star {
			marker = anyText
		}
		f.values, f.path = append(f.values, marker), f.path+marker+p.literals[i+1]
	}
	quoted := regexp.QuoteMeta(strings.ToValidUTF8(p.state(cfg, f).Name, "\uFFFD"))
	expr := strings.NewReplacer(anyText, `.*`, oneSegment, `[^/]+`).Replace(quoted)
	if strings.HasPrefix(p.text, s3Scheme) {
		expr += `(:[^/]+)?` // a workspace
	}
	return regexp.MustCompile(`^` + expr + `$`) // all of the user's text is quoted
}
