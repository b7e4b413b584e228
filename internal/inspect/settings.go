package inspect

import (
	"cmp"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/driftledger/driftledger/internal/catalog"
	"github.com/driftledger/driftledger/internal/terraform/code"
)

// providerBlock is the provider's own block. From the code it takes only what alters a reading. The code's
// credentials are usually those that may write, and its endpoints would decide where ours are sent.
type providerBlock struct {
	Region string `json:"region"`
	// Accounts makes the provider refuse credentials for another account, in which every resource would seem to be gone.
	Accounts    []string      `json:"allowed_account_ids"`
	Retries     int           `json:"max_retries"`
	AssumeRole  []assumeRole  `json:"assume_role,omitempty"`
	DefaultTags []defaultTags `json:"default_tags,omitempty"`
	IgnoreTags  []ignoreTags  `json:"ignore_tags,omitempty"`
	S3PathStyle bool          `json:"s3_use_path_style,omitzero"`
	FIPS        bool          `json:"use_fips_endpoint,omitzero"`
	DualStack   bool          `json:"use_dualstack_endpoint,omitzero"`
}

type assumeRole struct {
	ARN     string `json:"role_arn"`
	Session string `json:"session_name"`
}

type defaultTags struct {
	Tags map[string]string `json:"tags"`
}

type ignoreTags struct {
	Keys     []string `json:"keys"`
	Prefixes []string `json:"key_prefixes"`
}

const (
	// retries is far below the provider's own 25, with which a throttled read would take minutes to give up.
	retries = 4
	// sessionName is how a reading's calls are told in CloudTrail.
	sessionName = "driftledger-inspect"
	// anyRegion is for a state that has only global resources, and code that names no region.
	anyRegion = "us-east-1"
)

// settingsOf gives the JSON of the block with which to read an instance.
func (r *run) settingsOf(i *instance) string {
	c := cmp.Or(i.code, &code.Instance{})
	block := providerBlock{
		Region: r.regionOf(i), Accounts: []string{i.Account}, Retries: retries,
		S3PathStyle: c.Provider.S3PathStyle, FIPS: c.Provider.FIPS, DualStack: c.Provider.DualStack,
	}
	if r.Role != "" {
		block.AssumeRole = []assumeRole{{"arn:" + partitionOf(block.Region) + ":iam::" + i.Account + ":role/" + r.Role, sessionName}}
	}
	if len(c.Provider.DefaultTags) > 0 {
		block.DefaultTags = []defaultTags{{c.Provider.DefaultTags}}
	}
	if !c.IgnoredTagsUnknown && len(c.IgnoredTags)+len(c.IgnoredTagPrefixes) > 0 {
		block.IgnoreTags = []ignoreTags{{c.IgnoredTags, c.IgnoredTagPrefixes}}
	}
	text, _ := json.Marshal(block, json.Deterministic(true)) // the evaluated code is valid UTF-8
	return string(text)
}

// regionOf is empty if the instance is in a region, and nothing says which.
func (r *run) regionOf(i *instance) string {
	region := i.Region
	if i.code != nil {
		region = cmp.Or(region, i.code.Provider.Region)
	}
	if kind, _ := catalog.TerraformType(i.Type); catalog.Global(kind.Prefix) {
		return cmp.Or(region, r.stack.region, anyRegion)
	}
	return region
}

func partitionOf(region string) string {
	switch {
	case strings.HasPrefix(region, "cn-"):
		return "aws-cn"
	case strings.HasPrefix(region, "us-gov-"):
		return "aws-us-gov"
	}
	return "aws"
}
