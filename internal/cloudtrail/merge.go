package cloudtrail

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/driftledger/driftledger/internal/redact"
)

// Merge gives the fullest record that two copies of one call (same Key) allow.
// It is commutative, associative and idempotent, because each part is the greater of the two in a fixed order.
// An uncut part wins over its cut copy. Of a cross-account call it keeps the caller's full identity,
// and the id and Recipient of the copy that went to the resource's account.
// A row of the CSV adds nothing to a full copy, and a spreadsheet may have altered it, so the full copy replaces it.
func Merge(a, b *Record) *Record {
	switch {
	case a.FromCSV && !b.FromCSV:
		a = b
	case b.FromCSV && !a.FromCSV:
		b = a
	}
	m := &Record{
		FromCSV:      a.FromCSV,
		SharedID:     fuller(a.SharedID, b.SharedID),
		Time:         a.Time,
		Source:       fuller(a.Source, b.Source),
		Name:         fuller(a.Name, b.Name),
		Type:         fuller(a.Type, b.Type),
		Category:     fuller(a.Category, b.Category),
		Region:       fuller(a.Region, b.Region),
		ReadOnly:     a.ReadOnly,
		Identity:     mergeIdentity(a.Identity, b.Identity),
		SourceIP:     fuller(a.SourceIP, b.SourceIP),
		UserAgent:    fuller(a.UserAgent, b.UserAgent),
		FromConsole:  a.FromConsole || b.FromConsole,
		ErrorCode:    fuller(a.ErrorCode, b.ErrorCode),
		ErrorMessage: moreRedacted(a.ErrorMessage, b.ErrorMessage),
		Resources:    slices.MaxFunc([][]Resource{a.Resources, b.Resources}, compareResources),
	}
	if b.Time.Before(a.Time) {
		m.Time = b.Time
	}
	if a.ReadOnly == nil || b.ReadOnly != nil && !*b.ReadOnly { // a write is never taken for a read
		m.ReadOnly = b.ReadOnly
	}
	home := homeCopy(a, b, m.Identity.Account)
	m.ID, m.Recipient, m.Addendum = home.ID, home.Recipient, home.Addendum

	m.Request, m.CutFrom.Request = fullerPart(a.Request, b.Request, a.CutFrom.Request, b.CutFrom.Request)
	m.Response, m.CutFrom.Response = fullerPart(a.Response, b.Response, a.CutFrom.Response, b.CutFrom.Response)
	m.ServiceDetails, m.CutFrom.ServiceDetails = fullerPart(a.ServiceDetails, b.ServiceDetails, a.CutFrom.ServiceDetails, b.CutFrom.ServiceDetails)
	m.Cut = m.CutFrom != Sizes{}
	return m
}

// homeCopy prefers the copy delivered to an account other than the caller's, and then an original to its addendum.
func homeCopy(a, b *Record, caller string) *Record {
	order := cmp.Or(
		compareBool(a.Recipient != "", b.Recipient != ""),
		compareBool(a.Recipient != caller, b.Recipient != caller),
		strings.Compare(b.Addendum.OriginalID, a.Addendum.OriginalID),
		strings.Compare(b.ID, a.ID),
		strings.Compare(b.Recipient, a.Recipient),
		strings.Compare(b.Addendum.Reason, a.Addendum.Reason),
	)
	if order < 0 {
		return b
	}
	return a
}

func mergeIdentity(a, b Identity) Identity {
	// The other account's copy calls every caller AWSAccount.
	kind := slices.MaxFunc([]string{a.Type, b.Type}, func(x, y string) int {
		vague := []string{"AWSService", "AWSAccount", "Unknown", ""}
		return cmp.Or(cmp.Compare(slices.Index(vague, y), slices.Index(vague, x)), strings.Compare(x, y))
	})
	return Identity{
		Type:        kind,
		PrincipalID: fuller(a.PrincipalID, b.PrincipalID),
		ARN:         fuller(a.ARN, b.ARN),
		Account:     fuller(a.Account, b.Account),
		AccessKeyID: fuller(a.AccessKeyID, b.AccessKeyID),
		UserName:    fuller(a.UserName, b.UserName),
		InvokedBy:   fuller(a.InvokedBy, b.InvokedBy),
		Provider:    fuller(a.Provider, b.Provider),
		OnBehalfOf: OnBehalfOf{
			UserID:  fuller(a.OnBehalfOf.UserID, b.OnBehalfOf.UserID),
			Subject: fuller(a.OnBehalfOf.Subject, b.OnBehalfOf.Subject),
		},
		InScopeOf: InScopeOf{
			IssuerType: fuller(a.InScopeOf.IssuerType, b.InScopeOf.IssuerType),
			IssuedTo:   fuller(a.InScopeOf.IssuedTo, b.InScopeOf.IssuedTo),
		},
		SessionContext: mergeSession(a.SessionContext, b.SessionContext),
	}
}

func mergeSession(a, b SessionContext) SessionContext {
	web, _ := fullerPart(a.WebIdentity, b.WebIdentity, 0, 0)
	return SessionContext{
		Issuer: SessionIssuer{
			Type:     fuller(a.Issuer.Type, b.Issuer.Type),
			ARN:      fuller(a.Issuer.ARN, b.Issuer.ARN),
			Account:  fuller(a.Issuer.Account, b.Issuer.Account),
			UserName: fuller(a.Issuer.UserName, b.Issuer.UserName),
		},
		Attributes: SessionAttributes{
			CreationDate: fuller(a.Attributes.CreationDate, b.Attributes.CreationDate),
			MFA:          a.Attributes.MFA || b.Attributes.MFA,
		},
		SourceIdentity:  fuller(a.SourceIdentity, b.SourceIdentity),
		WebIdentity:     web,
		EC2RoleDelivery: fuller(a.EC2RoleDelivery, b.EC2RoleDelivery),
		AssumedRoot:     a.AssumedRoot || b.AssumedRoot,
	}
}

// fuller prefers a value to none, a real one to a placeholder, and then the longer.
func fuller(a, b string) string {
	order := cmp.Or(
		compareBool(a != "", b != ""),
		compareBool(!redact.IsPlaceholder(a), !redact.IsPlaceholder(b)),
		cmp.Compare(len(a), len(b)),
		strings.Compare(a, b),
	)
	if order < 0 {
		return b
	}
	return a
}

// moreRedacted prefers the message from which more was taken, since the other was stored under earlier rules.
func moreRedacted(a, b string) string {
	switch cmp.Compare(strings.Count(a, redact.Placeholder), strings.Count(b, redact.Placeholder)) {
	case 1:
		return a
	case -1:
		return b
	}
	return fuller(a, b)
}

// fullerPart compares parts by their size before any cut, so that the same one wins whichever was stored first.
func fullerPart(a, b jsontext.Value, aCutFrom, bCutFrom int) (part jsontext.Value, cutFrom int) {
	order := cmp.Or(
		compareBool(!isFlattened(a), !isFlattened(b)),
		cmp.Compare(max(len(a), aCutFrom), max(len(b), bCutFrom)),
		cmp.Compare(len(a), len(b)),
		cmp.Compare(capitals(a), capitals(b)), // some of Athena's tables put every name in lower case
		bytes.Compare(a, b),
	)
	if order < 0 {
		return b, bCutFrom
	}
	return a, aCutFrom
}

func capitals(part jsontext.Value) (count int) {
	for _, c := range part {
		if 'A' <= c && c <= 'Z' {
			count++
		}
	}
	return count
}

// isFlattened recognizes a part that an earlier version stored as the string in which an export held it.
func isFlattened(part jsontext.Value) bool {
	text := strings.TrimSpace(View(part).Str)
	return part.Kind() == '"' && (text == "" || text == "null" || text[0] == '{' || text[0] == '[')
}

func compareResources(a, b []Resource) int {
	return cmp.Or(cmp.Compare(len(a), len(b)), slices.CompareFunc(a, b, func(x, y Resource) int {
		return cmp.Or(strings.Compare(x.ARN, y.ARN), strings.Compare(x.Account, y.Account), strings.Compare(x.Type, y.Type))
	}))
}

func compareBool(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}
