// Package deployment knows the names of what the Terraform module makes. It does no I/O.
package deployment

import (
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/internal/base/input"
	"github.com/driftledger/driftledger/internal/cloudtrail"
)

// Deployment is one hub. Every name in it derives from its name, account and region.
type Deployment struct {
	Name      string `json:"name"`
	Partition string `json:"-"`
	Account   string `json:"account"`
	Region    string `json:"region"`
	// SigningKey is the ARN of the KMS key that signs seals, if it is known. AWS chooses it.
	SigningKey string `json:"-"`
	// Rules are the digests of the rules that a forwarder should have, if they are known. See Manifest.
	Rules []string `json:"-"`
}

// Part is a function, or the queue that feeds one.
type Part string

// The parts.
const (
	Ingest   Part = "ingest"
	Sweep    Part = "sweep"    // a queue of Ingest's, for new trail files
	Backfill Part = "backfill" // a queue of Ingest's, for old trail files
	Index    Part = "index"
	Notify   Part = "notify"
	Interact Part = "interact"
	Jobs     Part = "jobs"
	Inspect  Part = "inspect" // only if inspection is on
	Forward  Part = "forward" // in each account and region
)

// OfTable gives the deployment whose table has this ARN.
func OfTable(arn string) (Deployment, bool) {
	fields := strings.SplitN(arn, ":", 6)
	if len(fields) < 6 {
		return Deployment{}, false
	}
	name, ok := strings.CutPrefix(fields[5], "table/")
	return Deployment{Name: name, Partition: fields[1], Region: fields[3], Account: fields[4]}, ok
}

// NameOf is the name of a part's function, role, queue or rule.
func (d Deployment) NameOf(p Part) string { return d.Name + "-" + string(p) }

// DeadLetters is the name of a part's dead-letter queue.
func (d Deployment) DeadLetters(p Part) string { return d.NameOf(p) + "-dlq" }

// Secret is one of those that the module makes empty.
type Secret string

// The secrets.
const (
	SlackSecret Secret = "slack" // Slack's token and signing secret
	SinksSecret Secret = "sinks" // the other sinks' URLs and signing secrets
)

// SecretName is a secret's name in Secrets Manager.
func (d Deployment) SecretName(s Secret) string { return d.Name + "-" + string(s) }

// SecretFilledBy gives the deployment's secret that a call gives a value, or "".
func (d Deployment) SecretFilledBy(r *cloudtrail.Record) Secret {
	if r.Name != "PutSecretValue" {
		return ""
	}
	id := gjson.GetBytes(r.Request, "secretId").Str
	for _, secret := range [...]Secret{SlackSecret, SinksSecret} {
		if name := d.SecretName(secret); id == name || strings.Contains(id, ":secret:"+name+"-") {
			return secret
		}
	}
	return ""
}

// ReadRole is the name of the role, in each account, with which Inspect reads. The forwarder makes it.
func (d Deployment) ReadRole() string { return d.NameOf(Forward) + "-read" }

// Bucket is the name of the bucket that holds the configuration and the manifest.
func (d Deployment) Bucket() string { return d.Name + "-" + d.Account + "-" + d.Region }

// Configuration is the location of the configuration that the functions read.
func (d Deployment) Configuration() string { return "s3://" + d.Bucket() + "/driftledger.yaml" }

// ManifestLocation is where the module writes the Manifest.
func (d Deployment) ManifestLocation() string { return "s3://" + d.Bucket() + "/deployment.json" }

// Owns reports whether a resource, by its service, name and account, is one that the module makes.
func (d Deployment) Owns(service, name, account string) bool {
	switch service {
	case "events", "sqs", "dynamodb", "lambda", "iam", "scheduler", "secretsmanager", "s3", "cloudwatch":
	case "cloudformation":
		name = strings.TrimPrefix(name, stackSetPrefix)
	case "logs":
		function, ok := strings.CutPrefix(name, "/aws/lambda/")
		return ok && d.Owns("lambda", function, account)
	case "kms":
		isKey := name != "" && strings.HasSuffix(d.SigningKey, "/"+path.Base(name))
		return account == d.Account && (isKey || path.Base(name) == d.Name+"-seals")
	default:
		return false
	}
	if d.Name == "" || name != d.Name && !strings.HasPrefix(name, d.Name+"-") {
		return false
	}
	return account == d.Account || strings.HasPrefix(name, d.NameOf(Forward))
}

// ManifestVersion is the newest form of manifest that this build reads.
const ManifestVersion = 1

// Manifest is what the module was asked to watch.
type Manifest struct {
	Version int `json:"version"`
	// Accounts and Regions should each have a forwarder. An organisation may list no accounts.
	Accounts []string `json:"accounts"`
	Regions  []string `json:"regions"`
	// Rules has the SHA-256 of each forwarder rule's name, state and pattern.
	Rules []string `json:"rules"`
	// Trail is the s3:// folder that holds AWSLogs/, if the module was given one.
	Trail string `json:"trail"`
	// TrailRole, if set, is the role to assume to read it.
	TrailRole    string   `json:"trail_role"`
	StateBuckets []string `json:"state_buckets"`
	// Architecture is the functions', as Go names it.
	Architecture string `json:"architecture"`
	Inspection   bool   `json:"inspection"`
	// SigningKey is the ARN of the KMS key that signs seals.
	SigningKey string `json:"signing_key"`
}

// Lacks reports whether a part is one that the deployment was made without.
func (m Manifest) Lacks(p Part) bool { return p == Inspect && !m.Inspection }

const maxManifestSize = 1 << 20

// ReadManifest reads deployment.json.
func ReadManifest(in io.Reader) (Manifest, error) {
	var m Manifest
	if err := json.UnmarshalRead(input.Text(in, maxManifestSize), &m); err != nil {
		return m, fmt.Errorf("read the deployment's manifest: %w", err)
	}
	if m.Version > ManifestVersion {
		return m, fmt.Errorf("the deployment's manifest has version %d, and this driftledger reads %d: upgrade it", m.Version, ManifestVersion)
	}
	return m, nil
}
