package cloudtrail

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// A query engine or a log store flattens a record into columns: it holds each nested part as a string,
// and may put the names in lower case.

// exportAdvice follows the refusal of an export that has lost part of each record.
const exportAdvice = "export whole records, with `SELECT * FROM table` in Athena, " +
	"`SELECT eventJson FROM store` in CloudTrail Lake, or `fields @message` in Logs Insights"

// recordNames and innerNames give CloudTrail's spelling for a name in lower case:
// of a record's own members, and of those within its identity, resources and addendum.
var (
	recordNames = byLowerCase(
		"eventID", "sharedEventID", "eventTime", "eventSource", "eventName", "eventType", "eventCategory",
		"awsRegion", "recipientAccountId", "readOnly", "userIdentity", "sourceIPAddress", "userAgent",
		"sessionCredentialFromConsole", "errorCode", "errorMessage",
		"requestParameters", "responseElements", "serviceEventDetails", "resources", "addendum",
	)
	innerNames = byLowerCase(
		"principalId", "accountId", "accessKeyId", "userName", "invokedBy", "identityProvider",
		"onBehalfOf", "userId", "inScopeOf", "issuerType", "credentialsIssuedTo",
		"sessionContext", "sessionIssuer", "creationDate", "mfaAuthenticated", "sourceIdentity",
		"ec2RoleDelivery", "assumedRoot", "webIdFederationData", "federatedProvider", "originalEventID",
	)
)

func byLowerCase(names ...string) map[string]string {
	spellings := make(map[string]string, len(names))
	for _, name := range names {
		spellings[strings.ToLower(name)] = name
	}
	return spellings
}

// recordName gives CloudTrail's spelling of the name of a record's member.
func recordName(name string) string { return respelled(name, recordNames) }

func respelled(name string, spellings map[string]string) string {
	for i := range len(name) {
		if 'A' <= name[i] && name[i] <= 'Z' { // as in nearly every name that CloudTrail itself wrote
			return name
		}
	}
	return cmp.Or(spellings[name], name)
}

// isDocument reports whether a member of a record has a shape that each service chooses.
func isDocument(name string) bool {
	return name == "requestParameters" || name == "responseElements" || name == "serviceEventDetails"
}

// isStruct reports whether a member of a record is nested, in a shape that CloudTrail fixes.
func isStruct(name string) bool {
	return name == "userIdentity" || name == "resources" || name == "addendum"
}

// isPath reports whether a name is that of one value picked out of a nested part, such as userIdentity.arn.
func isPath(name string) bool {
	part, _, found := strings.Cut(name, ".")
	return found && (isDocument(recordName(part)) || isStruct(recordName(part)))
}

// unflatten gives a record the names and the nesting that CloudTrail gave it.
// It refuses one that cannot be restored, which would otherwise pass for a call with no request or no caller.
func (p *parser) unflatten(record *node) error {
	for i := range record.kids {
		member := &record.kids[i]
		member.name = recordName(member.name)
		switch {
		case isDocument(member.name):
			if !p.expand(member) {
				return fmt.Errorf("%s is text that is cut short or is not JSON: %s", member.name, exportAdvice)
			}
		case isStruct(member.name):
			if !p.expand(member) && !expandStruct(member) {
				return fmt.Errorf("%s is text that is cut short or is ambiguous: %s", member.name, exportAdvice)
			}
			respell(member)
		}
	}
	if record.get("userIdentity").kind == '[' {
		return fmt.Errorf("userIdentity is a list of values without their names: %s", exportAdvice)
	}
	for _, member := range record.kids {
		if part, _, _ := strings.Cut(member.name, "."); isPath(member.name) && record.get(recordName(part)).kind == 0 {
			return fmt.Errorf("the record has only single values of its %s: %s", part, exportAdvice)
		}
	}
	return nil
}

// expand replaces a string with the JSON that it holds. It fails on one that opens a bracket and is not JSON.
// Other text stays, since a few services do answer with a bare string.
func (p *parser) expand(part *node) bool {
	if part.kind != '"' {
		return true
	}
	text := strings.TrimSpace(part.text)
	switch {
	case text == "" || text == "null":
		*part = node{name: part.name}
	case text[0] == '{' || text[0] == '[' || strings.HasPrefix(text, `"{`):
		value, ok := p.try(text, MaxDepth-1)
		if !ok {
			return false
		}
		value.name = part.name
		*part = value
		return p.expand(part) // a string that was cast to JSON is quoted twice
	}
	return true
}

// respell restores the names within a struct, and drops the nulls that stand for the members that it lacked.
func respell(n *node) {
	n.kids = slices.DeleteFunc(n.kids, func(kid node) bool { return kid.kind == 'n' })
	for i := range n.kids {
		kid := &n.kids[i]
		kid.name = respelled(kid.name, innerNames)
		respell(kid)
	}
}
