package origin

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/config"
)

// configured finds the pipelines, and the first automation, that list a role.
func configured(cfg *config.Config, role string) (pipelines []*config.Pipeline, automation *config.Automation) {
	if role == "" {
		return nil, nil
	}
	for i := range cfg.Pipelines {
		if p := &cfg.Pipelines[i]; p.Roles.Match(role) {
			pipelines = append(pipelines, p)
		}
	}
	for i := range cfg.Automation {
		if a := &cfg.Automation[i]; a.Roles.Match(role) {
			return pipelines, a
		}
	}
	return pipelines, nil
}

// standing is how well a call fits a pipeline whose role it used, worst first.
type standing int

const (
	refused standing = iota
	unverified
	trusted // the pipeline sets no assumed_by
	confirmed
)

// byPipeline gives the call to the pipeline that it fits best, if any. Otherwise it says why each refused it.
func (v *Verdict) byPipeline(r *cloudtrail.Record, pipelines []*config.Pipeline, who Caller, via channel, behind chain) bool {
	best, chosen := refused, (*config.Pipeline)(nil)
	for _, p := range pipelines {
		fit, reasons := judge(p, who, via, behind)
		switch {
		case fit > best:
			best, chosen, v.Pipeline, v.Tied, v.Reasons = fit, p, p.Name, nil, reasons
		case best == refused:
			v.Reasons = append(v.Reasons, reasons...)
		case fit == best:
			v.Tied = append(v.Tied, p.Name)
		}
	}
	if best == refused {
		return false
	}
	v.Origin, v.Unverified, v.Run = Pipeline, best == unverified, runOf(r, chosen, who, behind)
	return true
}

func judge(p *config.Pipeline, who Caller, via channel, behind chain) (standing, []string) {
	belongs := "role " + lastPart(who.Role) + " belongs to pipeline " + p.Name
	if via.signedIn {
		return refused, []string{belongs + ", but was used from the console"}
	}
	if len(p.Sessions) > 0 {
		if !p.Sessions.Match(who.Session) {
			return refused, []string{fmt.Sprintf("%s, but session name %q does not match %s", belongs, who.Session, strings.Join(p.Sessions, " or "))}
		}
		belongs += ", and session name " + strconv.Quote(who.Session) + " matches"
	}

	links := behind.links
	if who.isPerson() {
		links = []Caller{who} // an Identity Center role is its own proof of who assumed it
	}
	first := chain{links: links}.first()
	if len(p.AssumedBy) == 0 {
		if first.isPerson() {
			return trusted, []string{belongs, "the pipeline sets no assumed_by, so a person may assume its role"}
		}
		return trusted, []string{belongs}
	}
	if i := slices.IndexFunc(links, func(c Caller) bool { return allows(p.AssumedBy, c) }); i >= 0 {
		return confirmed, []string{belongs, "confirmed: the session goes back to " + links[i].String() + ", which assumed_by allows"}
	}

	var gap string
	switch {
	case first.isPerson() || first.Kind == webIdentity && first.Name != unnamed:
		return refused, []string{fmt.Sprintf("%s, but assumed_by does not allow %s", belongs, first)}
	case first.Kind == otherAccount:
		gap = fmt.Sprintf("the role was assumed from %s, and only that account's copy of the record says by whom", first)
	case first.Kind != "":
		gap = fmt.Sprintf("the records lead back only to %s, which assumed_by does not list", first)
	case who.Kind == workloadRole:
		gap = "AWS gave these credentials to an instance or a function, so there is no caller to check against assumed_by"
	default:
		gap = "the AssumeRole record that issued these credentials has not been seen"
	}
	return unverified, []string{belongs, "unverified: " + gap}
}

func allows(patterns config.Globs, c Caller) bool {
	switch c.Kind {
	case webIdentity:
		return patterns.Match(c.Name) || allowsByName(patterns, c.Name)
	case samlUser:
		return patterns.Match(c.Name)
	}
	return c.Role != "" && patterns.Match(c.Role) || c.ARN != "" && patterns.Match(c.ARN)
}

// allowsByName lets a pattern without GitHub's numeric ids match a subject that has them.
// If any pattern gives that repository's ids, they bind: a new repository may have taken an old one's name.
func allowsByName(patterns config.Globs, subject string) bool {
	plain := withoutIDs(subject)
	return plain != subject && patterns.Match(plain) && !slices.ContainsFunc(patterns, func(pattern string) bool {
		unpinned := withoutIDs(pattern)
		return unpinned != pattern && config.Globs{unpinned}.Match(plain)
	})
}

func isPreset(a *config.Automation) bool { return a != nil && a.Preset != "" }

// byAutomation gives the call to the automation that lists its role. A preset stands for a
// controller, so any sign that a person holds the session forfeits it.
func (v *Verdict) byAutomation(a *config.Automation, who Caller, via channel, behind chain) bool {
	if a == nil {
		return false
	}
	belongs := "role " + lastPart(who.Role) + " belongs to automation " + a.Name
	if isPreset(a) {
		belongs += ", whose preset " + a.Preset + " covers this call"
	}
	switch {
	case via.signedIn:
		v.because("%s, but was used from the console", belongs)
	case isPreset(a) && (who.isPerson() || behind.first().isPerson() || isEmail(who.Session)):
		v.because("%s, but was used by a person", belongs)
	default:
		v.Origin, v.Automation = Automation, a.Name
		v.because("%s", belongs)
		return true
	}
	return false
}

// untrusted says why a caller that the configuration does not list is out of band.
func untrusted(cfg *config.Config, who Caller) string {
	if who.Kind != role && who.Kind != workloadRole {
		return "made by " + who.String() + ", not by a pipeline's role"
	}
	// Leaving the path out of a pattern is the commonest reason for a real pipeline to be reported.
	account, _, _ := strings.Cut(who.Role, ":role/")
	if pipelines, automation := configured(cfg, account+":role/"+who.Name); len(pipelines) > 0 || automation != nil {
		return fmt.Sprintf("role %s is configured without its path, so it does not match %s", who.Name, who.Role)
	}
	return "role " + who.Name + " belongs to no configured pipeline or automation"
}
