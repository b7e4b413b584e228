package modules

import (
	"strings"
	"testing"

	"github.com/driftledger/driftledger/internal/terraform/code"
)

func TestSources(t *testing.T) {
	const repo = "git::https://example.com/m.git"
	for _, test := range []struct {
		source, constraint, id string
		pinned                 bool
	}{
		{repo + "//vpc?ref=v1.2.0", "", repo + "//vpc", true},
		{repo + "?ref=v1.2.0//vpc", "", repo + "//vpc", true},
		{repo + "?depth=1&ref=vpc/v1.2.0-rc.1", "", repo, true},
		{repo + "?ref=51d462976d84fdea54b47d80dcabbf680badcdb8", "", repo, true},
		{repo + "?ref=release/1.2", "", repo, false},
		{repo + "?ref=v2", "", repo, false},
		{repo + "?ref=main", "", repo, false},
		{repo, "", repo, false},
		{"github.com/acme/mono/vpc?ref=1.0.0", "", "github.com/acme/mono/vpc", true},
		{"git@example.com:m.git?ref=v2.1&sshkey=SECRET", "", "git@example.com:m.git", true},
		{"git::https://SECRET@example.com/m.git", "", repo, false},
		{"git::https://ci:SE@CRET@example.com/m.git", "", repo, false},
		{"git::https://ci:SE/CRET@example.com/m.git?ref=v1.0.0", "", repo, true},
		{"s3::https://example.com/m.zip?aws_access_key_secret=SE//CRET", "", "s3::https://example.com/m.zip", false},
		{"registry.terraform.io/acme/vpc/aws", "= 1.2.3", "acme/vpc/aws", true},
		{"example.com/acme/vpc/aws//sub", "1.2.3", "example.com/acme/vpc/aws//sub", true},
		{"acme/vpc/aws", "~> 1.2.3", "acme/vpc/aws", false},
		{"acme/vpc/aws", ">= 1.0, != 1.2.0", "acme/vpc/aws", false},
		{"acme/vpc/aws", "", "acme/vpc/aws", false},
		{"oci://example.com/vpc?digest=sha256:" + strings.Repeat("0a", 32), "", "oci://example.com/vpc", true},
		{"oci://example.com/vpc//sub?digest=sha256%3A" + strings.Repeat("0a", 32), "", "oci://example.com/vpc//sub", true},
		{"oci://example.com/vpc?digest=sha256:", "", "oci://example.com/vpc", false},
		{"oci://example.com/vpc?tag=v1.2.3", "", "oci://example.com/vpc", true},
		{"oci://example.com/vpc?tag=latest", "", "oci://example.com/vpc", false},
		{"tfr:///acme/vpc/aws?version=1.2.3", "", "acme/vpc/aws", true},
		{"tfr://example.com/acme/vpc/aws//sub", "", "example.com/acme/vpc/aws//sub", false},
	} {
		got := remote(code.Call{Source: test.source, Version: test.constraint, Installed: "1.2.3"}, true)
		if got.id != test.id || got.pinned != test.pinned {
			t.Errorf("%s %q: got %s, pinned %t; want %s, %t", test.source, test.constraint, got.id, got.pinned, test.id, test.pinned)
		}
	}
}

func TestThemes(t *testing.T) {
	for name, want := range map[string]string{
		"tags": "tags", "UntagResource": "tags", "PutBucketEncryption": "encryption", "kms_key_id": "encryption",
		"ingress": "permissions", "AttachRolePolicy": "permissions", "PutBucketAcl": "permissions",
		"PutRetentionPolicy": "", "UpdateStage": "", "memory_size": "",
	} {
		if got := themeOf(name); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}
