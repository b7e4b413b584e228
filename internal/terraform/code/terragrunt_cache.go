package code

import (
	"crypto/sha1"
	"encoding/base64"
	"net/url"
	"path"
	"strings"
)

// cacheFolder is where Terragrunt copies a unit's module, two folders down, and runs Terraform.
const cacheFolder = ".terragrunt-cache"

// moduleSource is a unit's terraform.source, in its parts: origin//folder?query.
type moduleSource struct{ origin, folder, query string }

func splitSource(source string) moduleSource {
	var s moduleSource
	source, s.query, _ = strings.Cut(source, "?")
	start := 0
	if i := strings.Index(source, "://"); i >= 0 {
		start = i + len("://")
	}
	s.origin, s.folder, _ = strings.Cut(source[start:], "//")
	s.origin = source[:start] + s.origin
	return s
}

// remote tells an address from a path, which Terragrunt lets start without ./ too.
func (s moduleSource) remote() bool {
	first, _, _ := strings.Cut(strings.ReplaceAll(s.origin, `\`, "/"), "/")
	isDrive := len(first) == len("C:") && first[1] == ':'
	return first != "." && first != ".." && !isDrive && strings.ContainsAny(first, ".:@")
}

// cacheName is the digest by which Terragrunt names a download, and notes its version.
func cacheName(text string) string {
	sum := sha1.Sum([]byte(text))
	return base64.RawURLEncoding.EncodeToString(sum[:])
}

// downloads lists the paths of the copies in the unit's cache.
func (c *checkout) downloads() []string {
	var all []string
	cache := path.Join(c.unit, cacheFolder)
	for _, outer := range c.folders(cache) {
		for _, inner := range c.folders(path.Join(cache, outer)) {
			all = append(all, path.Join(cache, outer, inner))
		}
	}
	return all
}

// download finds the copy of a remote source. One of another version does not count, and nor does one of several that may be it.
func (c *checkout) download(s moduleSource) (string, bool) {
	query, _ := url.ParseQuery(s.query) // Terragrunt passes over a malformed pair too
	// Terragrunt rewrites a short address, such as github.com/acme/modules, before it takes the digest.
	speltInFull := strings.HasPrefix(s.origin, "git::") && strings.Contains(s.origin, "://")
	var possible []string
	for _, folder := range c.downloads() {
		version := c.read(path.Join(folder, ".terragrunt-source-version"))
		switch {
		case version != nil && string(version) != cacheName(query.Encode()):
		case path.Base(folder) == cacheName(s.origin):
			return folder, true
		case version == nil || !speltInFull:
			possible = append(possible, folder)
		}
	}
	if len(possible) != 1 {
		return "", false
	}
	return possible[0], true
}
