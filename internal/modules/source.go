package modules

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/terraform/code"
)

var (
	registryAddress = regexp.MustCompile(`^([\w-]+(\.[\w-]+)+(:\d+)?/)?[\w-]+/[\w-]+/[0-9A-Za-z]+(//.*)?$`)
	exactVersion    = regexp.MustCompile(`^\s*=?\s*(v?\d+(\.\d+){0,2}([-+][\w.+-]+)?)\s*$`)
	// A tag with a prefix needs all three numbers, since release/1.2 is usually a branch.
	versionTag  = regexp.MustCompile(`^(?:(v\d+(?:\.\d+)*|\d+(?:\.\d+)+)|.*?[/_@-](v?\d+\.\d+\.\d+))([-+][\w.+-]+)?$`)
	commit      = regexp.MustCompile(`^[0-9a-fA-F]{7,64}$`)
	digest      = regexp.MustCompile(`^[a-z0-9]+:[0-9a-f]{32,}$`)
	scheme      = regexp.MustCompile(`^(\w+::)?([\w+.-]+://)?`)
	hostAndPort = regexp.MustCompile(`^[^:]*(:\d+)?$`)
)

// terragruntRegistry starts the source of a Terragrunt unit whose module is in a registry.
const terragruntRegistry = "tfr://"

// publicRegistries are the hosts that terraform init and tofu init write before a source that names none.
var publicRegistries = []string{"registry.terraform.io/", "registry.opentofu.org/"}

// source is where a module comes from.
type source struct {
	id        string // with no credential, query or default host: the only spelling that may be shown
	version   string // the installed version, or the ref, tag or digest
	pinned    bool
	spellings []string // that a pattern may match
}

// remote reads the source of a call that is not local. If the call's own code was not found, the version that
// modules.json records stands for its constraint.
func remote(call code.Call, codeFound bool) source {
	if strings.HasPrefix(call.Source, terragruntRegistry) {
		return fromTerragruntRegistry(call.Source)
	}
	bare := withoutUser(call.Source)
	id, query, _ := strings.Cut(bare, "?")
	query, folder, nested := strings.Cut(query, "//")
	if nested && strings.HasPrefix(query, "ref=") && !strings.Contains(query, "&") { // repo?ref=v1//folder
		id += "//" + folder
	}
	s := source{id: id, spellings: []string{call.Source, bare, id}}
	if strings.HasPrefix(id, "oci://") {
		s.version, s.pinned = ociVersion(query)
		return s
	}
	if !registryAddress.MatchString(id) || strings.HasPrefix(id, "github.com/") || strings.HasPrefix(id, "bitbucket.org/") {
		if values, err := url.ParseQuery(strings.ReplaceAll(query, "+", "%2B")); err == nil {
			s.version = values.Get("ref")
		}
		s.pinned = isFixedTag(s.version) || commit.MatchString(s.version)
		return s
	}

	for _, host := range publicRegistries {
		s.id = strings.TrimPrefix(s.id, host)
	}
	if first, _, _ := strings.Cut(s.id, "/"); !strings.Contains(first, ".") {
		s.spellings = append(s.spellings, s.id)
		for _, host := range publicRegistries {
			s.spellings = append(s.spellings, host+s.id)
		}
	}
	s.version, s.pinned = call.Installed, !codeFound && call.Installed != ""
	for constraint := range strings.SplitSeq(call.Version, ",") {
		if exact := exactVersion.FindStringSubmatch(constraint); exact != nil {
			s.version, s.pinned = cmp.Or(call.Installed, exact[1]), true
		}
	}
	return s
}

// fromTerragruntRegistry reads tfr://HOST/NAMESPACE/NAME/PROVIDER?version=1.2.3, in which the host may be left out.
// It is the same module as the one that a module block calls by that address.
func fromTerragruntRegistry(written string) source {
	bare := withoutUser(written)
	id, query, _ := strings.Cut(bare, "?")
	values, _ := url.ParseQuery(strings.ReplaceAll(query, "+", "%2B")) // a malformed version is none
	address := strings.TrimLeft(strings.TrimPrefix(id, terragruntRegistry), "/")
	s := remote(code.Call{Source: address, Version: values.Get("version")}, true)
	s.spellings = append(s.spellings, written, bare, id)
	return s
}

// ociVersion reads the query of an OCI source. A digest is a pin, and a tag is judged as a git tag is.
func ociVersion(query string) (version string, pinned bool) {
	values, _ := url.ParseQuery(query) // a malformed digest or tag is none
	if values.Has("digest") {
		return values.Get("digest"), digest.MatchString(values.Get("digest"))
	}
	return values.Get("tag"), isFixedTag(values.Get("tag"))
}

// isFixedTag reports a version's tag, unless it gives only the major version: a tag such as v2 is moved with each release.
func isFixedTag(tag string) bool { return versionTag.MatchString(tag) && strings.Contains(tag, ".") }

// withoutUser drops a user and password. A token can stand as the user, so only SSH's "git" is kept.
func withoutUser(text string) string {
	lead := scheme.FindString(text)
	rest := text[len(lead):]
	authority, _, _ := strings.Cut(rest, "/")
	at := strings.LastIndexByte(authority, '@')
	if at < 0 && !hostAndPort.MatchString(authority) { // a password with a slash in it
		at = strings.LastIndexByte(rest, '@')
	}
	if at < 0 || rest[:at] == "git" {
		return text
	}
	return lead + rest[at+1:]
}

func (s source) fits(patterns config.Globs) bool {
	return slices.ContainsFunc(s.spellings, patterns.Match)
}

// release gives a version as semver spells it, or "" for a branch or a commit.
func release(version string) string {
	tag := versionTag.FindStringSubmatch(version)
	if tag == nil {
		return ""
	}
	return semver.Canonical("v" + strings.TrimPrefix(tag[1]+tag[2], "v") + tag[3])
}

func newestFirst(a, b string) int {
	return cmp.Or(semver.Compare(release(b), release(a)), strings.Compare(a, b))
}
