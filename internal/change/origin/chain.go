package origin

import (
	"slices"
	"time"
)

const (
	// maxLinks bounds the look-ups for one record. Real chains have two or three links.
	maxLinks = 10
	// grace allows for calls that were signed before their session ended, and logged after.
	grace = 5 * time.Minute
)

// chain is who stands behind a role session.
type chain struct {
	links  []Caller // who assumed the role, then who assumed that caller's role, and so on
	hints  []hints  // what each of those said of its run
	awaits []string // the key whose session would lengthen the chain, if there is one
}

// follow walks from a caller at a time back through the records that issued each access key.
func follow(who Caller, at time.Time, sessions Sessions) chain {
	var c chain
	var seen []string
	for who.Kind == role && who.Key != "" && len(seen) < maxLinks && !slices.Contains(seen, who.Key) {
		seen = append(seen, who.Key)
		var s Session
		var found bool
		if sessions != nil {
			s, found = sessions(who.Key)
		}
		if !found || !s.covers(who, at) {
			c.awaits = []string{who.Key}
			break
		}
		c.links, c.hints = append(c.links, s.By), append(c.hints, s.Hints)
		if s.By.isHidden() {
			c.awaits = []string{who.Key}
		}
		who, at = s.By, s.Issued
	}
	return c
}

// covers reports whether the session can be the one that a caller used at a time.
// Roles are compared by name, because AssumeRole accepts an ARN with no path.
func (s Session) covers(who Caller, at time.Time) bool {
	return !at.Before(s.Issued.Add(-grace)) && !at.After(s.Expires.Add(grace)) &&
		(s.Role == "" || who.Role == "" || lastPart(s.Role) == lastPart(who.Role))
}

// first is the earliest caller known, or the zero Caller.
func (c chain) first() Caller {
	if len(c.links) == 0 {
		return Caller{}
	}
	return c.links[len(c.links)-1]
}

// subject is the OIDC subject that the chain starts from, if it does.
func (c chain) subject() string {
	if first := c.first(); first.Kind == webIdentity {
		return first.Name
	}
	return ""
}
