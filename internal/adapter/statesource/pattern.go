package statesource

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/driftledger/driftledger/internal/base/input"
	"github.com/driftledger/driftledger/internal/change/tenure"
	"github.com/driftledger/driftledger/internal/config"
)

const (
	s3Scheme  = "s3://"
	hcpScheme = "tfc://"
	// workspacePrefix is where the S3 backend keeps workspaces other than the default: env:/NAME/KEY.
	workspacePrefix = "env:/"
	star            = "*"
)

// pattern is an entry's source, split into literal text and the holes between.
type pattern struct {
	entry    config.State
	text     string
	literals []string // one more than holes
	holes    []string // "*" or "{name}"
	regexp   *regexp.Regexp
	byPath   bool // its states are named for their whole path
}

type patterns []*pattern

func configured(cfg *config.Config) patterns {
	all := make(patterns, len(cfg.States))
	for i, entry := range cfg.States {
		all[i] = newPattern(entry, cfg.Path(entry.Source), strings.HasSuffix(entry.Source, "/"))
	}
	return all
}

// given is the pattern of a --state, which has no captures.
func given(source string) *pattern {
	p := newPattern(config.State{}, source, strings.HasSuffix(source, "/"))
	p.byPath = true
	return p
}

func newPattern(entry config.State, text string, folder bool) *pattern {
	if !config.IsURL(text) {
		text = filepath.Clean(text)
		info, err := os.Stat(text)
		folder = folder || err == nil && info.IsDir()
		if folder {
			text = filepath.Join(text, "*.tfstate")
		}
	} else if rest, ok := strings.CutPrefix(text, hcpScheme); ok {
		if folder || !strings.Contains(rest, "/") { // a whole organization
			text = strings.TrimSuffix(text, "/") + "/*"
		}
	} else if _, key, ok := splitS3(text); folder || ok && key == "" {
		text = strings.TrimSuffix(text, "/") + "/*.tfstate"
	}

	p := &pattern{entry: entry, text: text}
	start := 0
	for i := 0; i < len(text); i++ {
		hole := ""
		if text[i] == '*' {
			hole = star
		} else if end := strings.IndexByte(text[i:], '}'); text[i] == '{' && end > 0 && strings.Contains(entry.Source, text[i:i+end+1]) {
			hole = text[i : i+end+1]
		}
		if hole != "" {
			p.literals, p.holes = append(p.literals, text[start:i]), append(p.holes, hole)
			start = i + len(hole)
			i = start - 1
		}
	}
	p.literals = append(p.literals, text[start:])
	return p
}

func (p *pattern) literal() bool { return len(p.holes) == 0 }

func (p *pattern) glob() string { return strings.Join(p.literals, star) }

// filling is what a location put in a pattern's holes.
type filling struct {
	values    []string
	workspace string
	path      string // the location, less its workspace
}

// match tries a location as a workspace of what the pattern names, and then as it stands.
func (p *pattern) match(location string) (filling, bool) {
	if p.excludes(location) {
		return filling{}, false
	}
	if bucket, key, ok := splitS3(location); ok && !strings.Contains(p.text, workspacePrefix) {
		if rest, ok := strings.CutPrefix(key, workspacePrefix); ok {
			workspace, key, _ := strings.Cut(rest, "/")
			if f, ok := p.fill(s3Scheme + bucket + "/" + key); ok {
				f.workspace = workspace
				return f, true
			}
		}
	}
	return p.fill(location)
}

// excludes reports whether one of the entry's exclude patterns matches a location, a folder that holds it, or the end of either.
// The location's .tfstate may be left off.
func (p *pattern) excludes(location string) bool {
	location = "/" + filepath.ToSlash(location)
	return slices.ContainsFunc(p.entry.Exclude, func(excluded string) bool {
		excluded = "*/" + strings.Trim(strings.TrimPrefix(filepath.ToSlash(excluded), "./"), "/")
		return input.Match(excluded, location) || input.Match(excluded+".tfstate", location) || input.Match(excluded+"/*", location)
	})
}

func (p *pattern) fill(location string) (filling, bool) {
	if p.literal() {
		return filling{path: location}, location == p.text
	}
	if !strings.HasPrefix(location, p.literals[0]) || notState(location) {
		return filling{}, false
	}
	if p.regexp == nil {
		p.regexp = p.compile()
	}
	found := p.regexp.FindStringSubmatch(location)
	if found == nil {
		return filling{}, false
	}
	values := found[1:]
	for i, hole := range p.holes {
		if hole != star && values[slices.Index(p.holes, hole)] != values[i] {
			return filling{}, false // a capture that comes twice has one value
		}
	}
	return filling{values: values, path: location}, true
}

func (p *pattern) compile() *regexp.Regexp {
	expr := `(?s)^`
	for i, literal := range p.literals {
		expr += regexp.QuoteMeta(strings.ToValidUTF8(literal, "\uFFFD"))
		switch {
		case i == len(p.holes):
		case p.holes[i] == star:
			expr += `(.*)`
		default:
			expr += `([^/` + regexp.QuoteMeta(string(filepath.Separator)) + `]+)`
		}
	}
	return regexp.MustCompile(expr + `$`) // all of the user's text is quoted
}

// notState reports whether a file is one that backends and editors keep beside a state.
func notState(location string) bool {
	for _, ending := range [...]string{"/", "_$folder$", ".tflock", ".backup", ".lock.info", ".lock.hcl", "/.DS_Store", ".terraform/terraform.tfstate"} {
		if strings.HasSuffix(filepath.ToSlash(location), ending) {
			return true
		}
	}
	return false
}

// at gives a location to the entry that names it most plainly: one that spells it out, then one that
// spells out env:/, then one of whose workspaces it is, then any glob, then a --state. Among equals the first wins.
func (all patterns) at(cfg *config.Config, location string) (tenure.Source, bool) {
	winner, filled := all.winner(location)
	if winner == nil {
		return tenure.Source{}, false
	}
	state, written := winner.state(cfg, filled), winner.entry.Code
	return tenure.Source{
		State: state, Location: location, CodeCaptured: state.Code != cfg.Path(written),
		CodeIsLocal: written != "" && !config.IsURL(written) && config.IsURL(cfg.Dir),
	}, true
}

func (all patterns) winner(location string) (*pattern, filling) {
	var winner *pattern
	var filled filling
	best := 0
	for _, p := range all {
		f, ok := p.match(location)
		rank := 1
		switch {
		case !ok:
			continue
		case p.byPath:
		case p.literal() && f.workspace == "":
			rank = 5
		case strings.Contains(p.text, workspacePrefix):
			rank = 4
		case p.literal():
			rank = 3
		default:
			rank = 2
		}
		if rank > best {
			winner, filled, best = p, f, rank
		}
	}
	return winner, filled
}

func splitS3(location string) (bucket, key string, ok bool) {
	rest, ok := strings.CutPrefix(location, s3Scheme)
	bucket, key, _ = strings.Cut(rest, "/")
	return bucket, key, ok
}
