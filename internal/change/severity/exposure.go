package severity

import (
	"slices"
	"strings"

	"github.com/driftledger/driftledger/internal/change/edit"
	"github.com/driftledger/driftledger/internal/terraform/setting"
)

func exposure(c *change) string {
	for _, r := range c.Rules {
		if !r.Egress && setting.World(r.Peer) {
			return "opens " + r.Traffic + " to the world"
		}
	}
	// An endpoint policy is reachable only from its VPC, and is open by default.
	if slices.ContainsFunc(c.Grants, edit.Grant.Public) && !strings.Contains(c.Call.Name, "VpcEndpoint") {
		return "grants access to anyone"
	}
	for _, e := range c.Stated {
		if reason := exposes(e); reason != "" && !resent(e) {
			return reason
		}
	}
	if c.is("ec2", "DisableSnapshotBlockPublicAccess", "DisableImageBlockPublicAccess") ||
		strings.HasPrefix(c.Call.Name, "Delete") && strings.HasSuffix(c.Call.Name, "PublicAccessBlock") {
		return "lifts a block on public access"
	}
	// S3 turns off each of the four blocks that a request leaves out.
	if c.is("s3", "PutBucketPublicAccessBlock", "PutAccountPublicAccessBlock", "PutPublicAccessBlock") && c.complete() && slices.ContainsFunc(publicAccessBlocks, c.omits) {
		return "lifts a block on public access"
	}
	return ""
}

// Exposes reports whether a setting's value opens its resource to the world. It is for drift with no record to rank.
func Exposes(e edit.Edit) bool {
	_, peer, _ := strings.Cut(e.Key(), " ")
	opens := e.Op == edit.Add && e.Attribute() == "ingress" && setting.World(peer)
	return opens || exposes(e) != "" || e.Value == "false" && slices.Contains(publicAccessBlocks, e.Setting)
}

var publicAccessBlocks = []string{"block_public_acls", "block_public_policy", "ignore_public_acls", "restrict_public_buckets"}

// omits reports whether the request has no field whose name ends so.
func (c *change) omits(field string) bool {
	return !slices.ContainsFunc(c.Stated, func(e edit.Edit) bool { return strings.HasSuffix(e.Input, field) })
}

func exposes(e edit.Edit) string {
	path := name(e)
	switch leaf := path[strings.LastIndexByte(path, '.')+1:]; leaf {
	case "block_public_acls", "block_public_policy", "ignore_public_acls", "restrict_public_buckets":
		if e.Value == "false" && leaf != path {
			return "lifts a block on public access"
		}
	case "public_access_block":
		if e.Op == edit.Remove {
			return "lifts a block on public access"
		}
	case "publicly_accessible", "endpoint_public_access":
		if e.Value == "true" {
			return "makes it reachable from the internet"
		}
	case "public_access_cidrs":
		if slices.ContainsFunc(strings.Split(e.Value, ", "), setting.World) {
			return "makes it reachable from the internet"
		}
	case "auth_type":
		if e.Value == "NONE" {
			return "lets anyone call it without signing in"
		}
	case "x_amz_acl":
		if strings.HasPrefix(e.Value, "public-") {
			return "grants access to anyone"
		}
	case "launch_permission", "create_volume_permission", "shared_accounts":
		if e.Op == edit.Add && e.Key() == "all" {
			return "shares it with every AWS account"
		}
	case "route":
		if e.Op != edit.Remove && setting.World(e.Key()) && strings.HasPrefix(e.Value, "igw-") {
			return "routes its subnets straight to the internet"
		}
	}
	return ""
}
