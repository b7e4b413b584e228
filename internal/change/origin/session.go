package origin

import (
	"cmp"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/internal/cloudtrail"
)

// longestSession is the most that STS grants a role session.
const longestSession = 12 * time.Hour

// Session is what one AssumeRole record proves about the credentials that it issued.
// It is stored as JSON, and holds no secret.
type Session struct {
	Key     string    `json:"key"` // the access key id
	Issued  time.Time `json:"issued"`
	Expires time.Time `json:"expires"`
	Role    string    `json:"role"`
	By      Caller    `json:"by"`
	// Hints are what that caller said of its run.
	Hints hints `json:"hints,omitzero"`
}

// Sessions finds a session by its key.
type Sessions func(key string) (Session, bool)

// Issues reports whether a call may issue a session, so that its records must be read although they say readOnly.
func Issues(eventSource, eventName string) bool {
	return strings.HasPrefix(eventName, "AssumeRole") && strings.HasPrefix(eventSource, "sts.")
}

// SessionOf gives the session that a record issued, if it is one that can matter.
// Those that AWS services open for themselves cannot, nor those of Identity Center, whose calls name their user.
func SessionOf(r *cloudtrail.Record) (Session, bool) {
	if !Issues(r.Source, r.Name) || r.ErrorCode != "" {
		return Session{}, false
	}
	// What gjson finds in bytes is a copy, so a session does not keep its record in memory.
	request := func(path string) string { return gjson.GetBytes(r.Request, path).String() }
	response := func(path string) string { return gjson.GetBytes(r.Response, path).String() }
	s := Session{Key: response("credentials.accessKeyId"), Issued: r.Time.UTC(), Role: request("roleArn"), By: callerOf(&r.Identity)}
	if s.Key == "" || s.By.Kind == awsService || s.By.Kind == linkedRole || isLinkedRole(s.Role) || isCenterRole(s.Role) {
		return Session{}, false
	}
	s.Hints = inIssuingCall(r)
	s.Expires = expiry(s.Issued, response("credentials.expiration"), gjson.GetBytes(r.Request, "durationSeconds").Int())

	switch r.Name {
	case "AssumeRoleWithWebIdentity":
		s.By = Caller{Kind: webIdentity, Name: cmp.Or(response("subjectFromWebIdentityToken"), s.By.Name)}
	case "AssumeRoleWithSAML":
		s.By = Caller{Kind: samlUser, Name: cmp.Or(response("subject"), s.By.Name)}
		// A subject may be an opaque id. Here the identity provider, not the caller, names the session.
		if name := request("roleSessionName"); name != "" && !isEmail(s.By.Name) &&
			(isEmail(name) || response("subjectType") == "transient") {
			s.By.Name = name
		}
	}
	return s, true
}

func expiry(issued time.Time, stated string, seconds int64) time.Time {
	stated = strings.Join(strings.Fields(stated), " ") // newer Java puts a narrow space before AM
	for _, layout := range []string{"Jan 2, 2006, 3:04:05 PM", "Jan 2, 2006 3:04:05 PM", time.RFC3339} {
		if t, err := time.Parse(layout, stated); err == nil && t.After(issued) && t.Sub(issued) <= longestSession {
			return t.UTC()
		}
	}
	if seconds > 0 && seconds < int64(longestSession/time.Second) {
		return issued.Add(time.Duration(seconds) * time.Second)
	}
	return issued.Add(longestSession)
}

// MergeSessions gives the fullest of two views of one session. It is commutative, associative and idempotent.
func MergeSessions(a, b Session) Session {
	// The greater by a total order. Only its first key matters, unless the copies contradict each other.
	order := cmp.Or(
		cmp.Compare(a.By.detail(), b.By.detail()), a.Expires.Compare(b.Expires), a.Issued.Compare(b.Issued),
		cmp.Compare(a.Key, b.Key), cmp.Compare(a.Role, b.Role),
		cmp.Compare(a.By.Kind, b.By.Kind), cmp.Compare(a.By.Name, b.By.Name), cmp.Compare(a.By.ARN, b.By.ARN),
		cmp.Compare(a.By.Role, b.By.Role), cmp.Compare(a.By.Session, b.By.Session), cmp.Compare(a.By.Key, b.By.Key),
		cmp.Compare(a.By.SourceIdentity, b.By.SourceIdentity), cmp.Compare(a.Hints.order(), b.Hints.order()))
	if order < 0 {
		return b
	}
	return a
}

// detail ranks how much a copy of a record shows of its caller.
func (c Caller) detail() int {
	switch {
	case c.Kind == "":
		return 0
	case c.isHidden():
		return 1
	}
	return 2
}

// isHidden reports whether another copy of the record may show who this is.
func (c Caller) isHidden() bool { return c.Kind == otherAccount || c.Kind == unknown }
