package modules

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/driftledger/driftledger/internal/change/edit"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/terraform"
)

// How often the same thing must happen to a module's resources for the module to be at fault.
const (
	repeatedPatches    = 3
	repeatedExceptions = 2
)

// themes group related settings, such as all that bear on encryption. A change has the first theme that
// matches its setting's name or, failing that, its call's.
var themes = []struct {
	name    string
	pattern *regexp.Regexp
}{
	{"tags", regexp.MustCompile(`^tags|^(Tag|Untag)|Tag(s|ging)`)},
	{"encryption", regexp.MustCompile(`(?i)encrypt|kms|(^|[_.])sse|key_?rotation|ssl_policy`)},
	{"permissions", regexp.MustCompile(`(?i)permission|grant|public_?access|ingress|egress|(^|_|bucket|object)acl|` +
		`^(inline_|managed_|assume_role_|access_)?polic|(role|user|group|bucket|key|resource|repository)policy`)},
}

func themeOf(names ...string) string {
	for _, name := range names {
		for _, theme := range themes {
			if theme.pattern.MatchString(name) {
				return theme.name
			}
		}
	}
	return ""
}

// patch is what changes did to one resource.
type patch struct{ themes, settings []string }

// causes holds a module's findings by what they have in common.
type causes map[string][]*finding.Finding

func (c causes) add(f *finding.Finding, names []string) {
	for _, name := range distinct(names) {
		if name != "" {
			c[name] = append(c[name], f)
		}
	}
}

func (r *review) moduleOf(resource finding.Resource) *module {
	key, block := terraform.Split(resource.Address)
	if c := r.calls[resource.State][key]; c != nil && !r.isDirect(resource.State, key, block) {
		return c.module
	}
	return nil
}

// patchOf reads what a finding's latest changes did to its resource out of band, within the window.
func (r *review) patchOf(ctx context.Context, l *ledger.Ledger, episode *finding.Episode) (patch, error) {
	const latest = 100
	f, p := &episode.Finding, patch{}
	if f.ChangedAt.Before(r.New.Since) {
		return p, nil
	}
	changes, err := l.LatestChangesIn(ctx, episode, latest)
	if err != nil {
		return p, fmt.Errorf("read the changes of finding %s: %w", f.ID, err)
	}
	for _, change := range changes {
		if !change.OutOfBand || change.Time.Before(r.New.Since) {
			continue
		}
		for _, touched := range change.Resources {
			if touched.Finding == "" || touched.State != f.Resource.State || touched.Address != f.Resource.Address {
				continue
			}
			for _, e := range touched.Edits {
				p.themes = append(p.themes, themeOf(e.Attribute(), change.Call))
				if e.Setting != edit.Whole && e.Setting != edit.Unlisted {
					p.settings = append(p.settings, "for "+e.Setting)
				}
			}
		}
	}
	return p, nil
}

// flagRedesigns joins the modules with the findings that were open within the window.
func (r *review) flagRedesigns(ctx context.Context, l *ledger.Ledger, modules []*module) error {
	if len(modules) == 0 {
		return nil
	}
	patched, excepted := map[*module]causes{}, map[*module]causes{}
	for _, m := range modules {
		patched[m], excepted[m] = causes{}, causes{}
	}
	for episode, err := range l.MatchingEpisodes(ctx, ledger.FindingFilter{CurrentAt: r.New.Since, Brief: true}) {
		if err != nil {
			return fmt.Errorf("read the findings: %w", err)
		}
		f := &episode.Finding
		m := r.moduleOf(f.Resource)
		if m == nil {
			continue
		}
		all, err := r.patchOf(ctx, l, episode)
		if err != nil {
			return err
		}
		if !f.ChangedAt.Before(r.New.Since) {
			m.Findings++
			patched[m].add(f, all.themes)
		}
		if x := f.Exception; x != nil && x.Until.After(r.New.Since) {
			m.Exceptions++
			reason := strings.Join(strings.Fields(strings.ToLower(x.Reason)), " ")
			excepted[m].add(f, append(all.settings, fmt.Sprintf("with the reason %q", reason)))
		}
	}
	for _, m := range modules {
		r.flagRepeats(m, patched[m], excepted[m])
	}
	return nil
}

func (r *review) flagRepeats(m *module, patched, excepted causes) {
	for theme, findings := range patched {
		if len(findings) >= repeatedPatches {
			r.flagFindings(Patched, m, findings, fmt.Sprintf("had their %s patched after deployment in %d findings", theme, len(findings)))
		}
	}
	// The same findings often share a reason and several settings, so only the commonest cause is named.
	commonest, highest := "", repeatedExceptions-1
	for _, cause := range slices.Sorted(maps.Keys(excepted)) {
		if times := timesExcepted(excepted[cause]); times > highest {
			commonest, highest = cause, times
		}
	}
	if commonest != "" {
		r.flagFindings(SameException, m, excepted[commonest], fmt.Sprintf("needed an exception %d times, lately %s", highest, commonest))
	}
}

// timesExcepted counts renewals too. Those of a resource include its earlier findings' exceptions.
func timesExcepted(findings []*finding.Finding) int {
	times, total := map[place]int{}, 0
	for _, f := range findings {
		at := place{f.Resource.State, f.Resource.Address}
		times[at] = max(times[at], f.Exception.Renewals+1)
	}
	for _, n := range times {
		total += n
	}
	return max(total, len(findings))
}

func (r *review) flagFindings(kind Kind, m *module, findings []*finding.Finding, what string) {
	flag := Flag{Kind: kind, Module: m.Source, Summary: fmt.Sprintf("Resources of %s %s. Redesign the module to provide for it.", m.Source, what)}
	slices.SortFunc(findings, func(a, b *finding.Finding) int {
		return cmp.Or(a.OpenedAt.Compare(b.OpenedAt), cmp.Compare(a.ID, b.ID))
	})
	for _, f := range findings {
		flag.Findings = append(flag.Findings, f.ID)
		flag.Addresses = append(flag.Addresses, f.Resource.Address)
	}
	flag.Addresses = distinct(flag.Addresses)
	r.Flags = append(r.Flags, flag)
}
