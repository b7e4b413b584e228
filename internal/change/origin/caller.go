package origin

import (
	"cmp"
	"strings"

	"github.com/driftledger/driftledger/internal/cloudtrail"
)

// Kind is a sort of caller. Its values are stored, and read well in a sentence.
type Kind string

const (
	root         Kind = "root user"
	iamUser      Kind = "IAM user"
	centerUser   Kind = "Identity Center user"
	samlUser     Kind = "SAML user"
	webIdentity  Kind = "OIDC subject"
	role         Kind = "role"
	workloadRole Kind = "workload role" // AWS itself gave the credentials to an instance or a function
	linkedRole   Kind = "service-linked role"
	awsService   Kind = "AWS service"
	otherAccount Kind = "account" // all that one account is shown of a caller in another
	unknown      Kind = "caller"
)

// Caller is what one record's userIdentity tells. It holds no secret.
type Caller struct {
	Kind Kind   `json:"kind"`
	Name string `json:"name"` // of the person, subject, role, service or account
	ARN  string `json:"arn,omitempty"`
	// The rest are set only for temporary credentials.
	Role           string `json:"role,omitempty"`
	Session        string `json:"session,omitempty"`
	Key            string `json:"key,omitempty"` // the access key id, which leads to the next link of a chain
	SourceIdentity string `json:"source_identity,omitempty"`
}

// String describes the caller in a reason.
func (c Caller) String() string {
	switch {
	case c.Kind == root:
		return "the root user"
	case c.Kind == unknown && c.Name == unnamed:
		return "an unnamed caller"
	}
	return string(c.Kind) + " " + c.Name
}

func (c Caller) isPerson() bool {
	return c.Kind == root || c.Kind == iamUser || c.Kind == centerUser || c.Kind == samlUser
}

const unnamed = "unknown"

func callerOf(id *cloudtrail.Identity) Caller {
	c := Caller{ARN: id.ARN, SourceIdentity: id.SessionContext.SourceIdentity}
	issuer := id.SessionContext.Issuer
	switch {
	case id.Type == "AssumedRole" || id.Type == "Role" || strings.Contains(id.ARN, ":assumed-role/"):
		c.asRole(id)
	case id.Type == "Root", id.Type == "FederatedUser" && issuer.Type == "Root", id.Type == "" && id.UserName == "root":
		c.Kind, c.Name = root, "root" // userName would be the account's alias
	case id.Type == "IAMUser":
		c.Kind, c.Name = iamUser, cmp.Or(id.UserName, lastPart(id.ARN))
	case id.Type == "FederatedUser":
		// The federated name is whatever the issuing user asked for.
		c.Kind, c.Name, c.ARN = iamUser, cmp.Or(issuer.UserName, lastPart(issuer.ARN), lastPart(id.ARN)), cmp.Or(issuer.ARN, id.ARN)
	case id.Type == "IdentityCenterUser" || id.OnBehalfOf.UserID != "":
		c.Kind, c.Name = centerUser, cmp.Or(id.OnBehalfOf.Subject, id.UserName, id.OnBehalfOf.UserID)
	case id.Type == "SAMLUser":
		c.Kind, c.Name = samlUser, id.UserName
	case id.Type == "WebIdentityUser":
		c.Kind, c.Name = webIdentity, id.UserName
	case id.Type == "AWSService":
		c.Kind, c.Name = awsService, id.InvokedBy
	case id.Type == "AWSAccount":
		c.Kind, c.Name = otherAccount, id.Account
	default:
		c.Kind, c.Name = unknown, cmp.Or(id.UserName, lastPart(id.ARN))
	}
	c.Name = cmp.Or(c.Name, id.PrincipalID, unnamed)
	return c
}

func (c *Caller) asRole(id *cloudtrail.Identity) {
	c.Kind, c.Key, c.Role = role, id.AccessKeyID, id.SessionContext.Issuer.ARN
	if account, rest, ok := strings.Cut(id.ARN, ":assumed-role/"); ok {
		c.Name, c.Session, _ = strings.Cut(rest, "/")
		if c.Role == "" {
			// The session's ARN has lost the role's path, so this matches no pattern that has one.
			c.Role = strings.Replace(account, ":sts:", ":iam:", 1) + ":role/" + c.Name
		}
	}
	if c.Session == "" {
		_, c.Session, _ = strings.Cut(id.PrincipalID, ":")
	}
	c.Name = cmp.Or(lastPart(c.Role), c.Name, lastPart(id.ARN))

	switch {
	case isLinkedRole(c.Role):
		c.Kind = linkedRole
	case isCenterRole(c.Role):
		c.Kind, c.Name = centerUser, cmp.Or(c.Session, id.OnBehalfOf.Subject, c.Name)
	case id.SessionContext.EC2RoleDelivery != "" || id.InScopeOf.IssuedTo != "":
		c.Kind = workloadRole
	}
}

// isLinkedRole goes by the path, which only AWS can use.
func isLinkedRole(arn string) bool { return strings.Contains(arn, ":role/aws-service-role/") }

func isCenterRole(arn string) bool { return strings.HasPrefix(lastPart(arn), "AWSReservedSSO_") }

// lastPart is the name at the end of an ARN.
func lastPart(arn string) string {
	name := arn[strings.LastIndexByte(arn, '/')+1:]
	return name[strings.LastIndexByte(name, ':')+1:]
}

func isEmail(s string) bool {
	user, domain, _ := strings.Cut(s, "@")
	return user != "" && strings.Contains(domain, ".")
}

func isChatSession(session string) bool { return strings.HasPrefix(session, "chatbot-session-") }
