package cloudtrail

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"
	"sync"
)

// The limits on one record.
const (
	MaxSize  = 4 << 20
	MaxDepth = 200

	// maxField bounds a name, an agent or a message. CloudTrail itself cuts the longest of them at 1 KB.
	maxField = 4 << 10
)

// Why a record may be refused.
var (
	ErrNotCloudTrail = errors.New("not a CloudTrail record")
	ErrTooLarge      = errors.New("the record is over the limit of 4 MiB")
	ErrTooDeep       = errors.New("the nesting is over the limit of 200 levels")

	errSyntax   = errors.New("invalid JSON")
	errCutShort = errors.New("the JSON is cut short")
	errNoCall   = fmt.Errorf("%w: it needs an eventName, and an eventSource such as ec2.amazonaws.com", ErrNotCloudTrail)
)

// Parse reads one bare record. Like every record that this package hands out, it is already redacted.
// It needs a source, a name and a time; any other field of an unexpected type is left empty.
func Parse(data []byte) (*Record, error) { return parseRecord(asString(data)) }

func parseRecord(text string) (*Record, error) {
	p := newParser()
	defer p.release()
	root, err := p.parse(text)
	if err != nil {
		return nil, err
	}
	return p.record(&root)
}

// ParseEvent reads one EventBridge event for the Lambda entry, and refuses one that did not come from CloudTrail.
// Whoever may put events on a bus chooses their detail, but only AWS can use a source that starts with "aws.".
func ParseEvent(data []byte) (*Record, error) {
	p := newParser()
	defer p.release()
	event, err := p.parse(asString(data))
	if err != nil {
		return nil, err
	}
	if source := event.get("source").field(); !strings.HasPrefix(source, "aws.") {
		return nil, fmt.Errorf("%w: the event's source is %.80q, not an AWS service", ErrNotCloudTrail, source)
	}
	if kind := event.get("detail-type").field(); !strings.HasSuffix(kind, " via CloudTrail") {
		return nil, fmt.Errorf("%w: the event's detail-type is %.80q", ErrNotCloudTrail, kind)
	}
	return p.record(event.get("detail"))
}

// isCall tells CloudTrail's records from S3, DynamoDB and other notifications,
// which use the same field names but a source such as "aws:s3".
func isCall(source, name string) bool {
	return source != "" && name != "" && !strings.Contains(source, ":")
}

// parser is the memory that making a record takes.
type parser struct {
	treeBuilder
	scratch []byte
}

var spareParsers = sync.Pool{New: func() any { return new(parser) }}

func newParser() *parser { return spareParsers.Get().(*parser) }

func (p *parser) release() {
	p.reset()
	if cap(p.scratch) > usualSize {
		p.scratch = nil
	}
	spareParsers.Put(p)
}

func (p *parser) record(n *node) (*Record, error) {
	if err := p.unflatten(n); err != nil {
		return nil, err
	}
	r := &Record{Source: n.get("eventSource").string(), Name: n.get("eventName").string()}
	if !isCall(r.Source, r.Name) {
		return nil, errNoCall
	}
	var err error
	r.Time, err = parseTime(n.get("eventTime").field())
	if err != nil {
		return nil, err
	}
	r.ID = cmp.Or(n.get("eventID").string(), n.get("eventId").string())
	r.SharedID = n.get("sharedEventID").string()
	r.Type = n.get("eventType").string()
	r.Category = n.get("eventCategory").string()
	r.Region = n.get("awsRegion").string()
	r.Recipient = accountID(n.get("recipientAccountId"))
	r.SourceIP = n.get("sourceIPAddress").string()
	r.FromConsole = isTrue(n.get("sessionCredentialFromConsole").text)
	r.ErrorCode = n.get("errorCode").string()
	r.Resources = newResources(n.get("resources"))
	r.Addendum = newAddendum(n.get("addendum"))
	if readOnly, said := readFlag(n.get("readOnly").text); said {
		r.ReadOnly = new(readOnly)
	}

	redact := newRedactor(p, r.Source, r.Name)
	r.Identity = newIdentity(n.get("userIdentity"), redact)
	r.Request = redact.value(n.get("requestParameters"))
	r.Response = redact.value(n.get("responseElements"))
	r.ServiceDetails = redact.value(n.get("serviceEventDetails"))
	r.ErrorMessage = redact.message(n.get("errorMessage"))
	r.UserAgent = redact.agent(n.get("userAgent"))

	if r.ID == "" {
		sum := sha256.Sum256([]byte(r.Hash() + r.Recipient + r.Region + r.ErrorCode))
		r.ID = fmt.Sprintf("%x-%x-%x-%x-%x", sum[:4], sum[4:6], sum[6:8], sum[8:10], sum[10:16])
	}
	return r, nil
}

func newIdentity(n *node, redact *redactor) Identity {
	behalf, scope, session := n.get("onBehalfOf"), n.get("inScopeOf"), n.get("sessionContext")
	issuer, attributes := session.get("sessionIssuer"), session.get("attributes")
	id := Identity{
		Type:        n.get("type").string(),
		PrincipalID: n.get("principalId").string(),
		ARN:         n.get("arn").string(),
		Account:     accountID(n.get("accountId")),
		AccessKeyID: n.get("accessKeyId").string(),
		UserName:    n.get("userName").string(),
		InvokedBy:   n.get("invokedBy").string(),
		Provider:    n.get("identityProvider").string(),
		OnBehalfOf:  OnBehalfOf{UserID: behalf.get("userId").string(), Subject: behalf.get("subject").string()},
		InScopeOf:   InScopeOf{IssuerType: scope.get("issuerType").string(), IssuedTo: scope.get("credentialsIssuedTo").string()},
		SessionContext: SessionContext{
			Issuer: SessionIssuer{
				Type:     issuer.get("type").string(),
				ARN:      issuer.get("arn").string(),
				Account:  accountID(issuer.get("accountId")),
				UserName: issuer.get("userName").string(),
			},
			Attributes: SessionAttributes{
				CreationDate: asCloudTrailWrites(attributes.get("creationDate").string()),
				MFA:          isTrue(attributes.get("mfaAuthenticated").text),
			},
			SourceIdentity:  session.get("sourceIdentity").string(),
			EC2RoleDelivery: session.get("ec2RoleDelivery").string(),
			AssumedRoot:     isTrue(session.get("assumedRoot").text),
		},
	}
	// One route writes an empty object where another writes nothing, and the hash must not tell them apart.
	if web := session.get("webIdFederationData"); len(web.kids) > 0 {
		id.SessionContext.WebIdentity = redact.value(web)
	}
	return id
}

func newResources(list *node) []Resource {
	var resources []Resource
	for _, n := range list.kids {
		resource := Resource{
			ARN:     cmp.Or(n.get("ARN").string(), n.get("arn").string()),
			Account: accountID(n.get("accountId")),
			Type:    n.get("type").string(),
		}
		if resource != (Resource{}) {
			resources = append(resources, resource)
		}
	}
	return resources
}

func newAddendum(n *node) Addendum {
	addendum := Addendum{Reason: n.get("reason").string()}
	if addendum.Reason == "UPDATED_DATA" {
		addendum.OriginalID = n.get("originalEventID").string()
	}
	return addendum
}

// accountID restores the leading zeros of an account that some tool has turned into a number.
func accountID(n *node) string {
	const digits = 12
	if n.kind == '0' && len(n.text) < digits {
		return strings.Repeat("0", digits-len(n.text)) + n.text
	}
	return n.string()
}

// isTrue reads a flag, which CloudTrail writes as a boolean in some fields and as a string in others.
func isTrue(text string) bool { return strings.EqualFold(text, "true") }

// readFlag is isTrue for a flag whose absence is not the same as false.
func readFlag(text string) (set, said bool) {
	return isTrue(text), isTrue(text) || strings.EqualFold(text, "false")
}
