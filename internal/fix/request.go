package fix

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/driftledger/driftledger/internal/base/input"
)

// PullRequest is a patch as a code host is asked to propose it. GitLab calls it a merge request.
type PullRequest struct {
	// Repository is its path on the host, as in acme/infra.
	Repository string
	// Branch is the same whenever the patch is, so asking again finds the request that is open.
	Branch      string
	Title, Body string
	// Files have their Path from the repository's root.
	Files []File
}

// NewPullRequest places a finding's patch in the folder of a repository that holds the state's code.
func NewPullRequest(repository, folder, findingID string, p Proposal) (PullRequest, error) {
	change := []byte(p.Patch)
	if p.Withheld {
		for _, f := range p.Files {
			change = append(change, f.New...)
		}
	}
	sum := sha256.Sum256(change)
	r := PullRequest{Repository: repository, Branch: fmt.Sprintf("driftledger/%s-%x", findingID, sum[:4])}
	for _, f := range p.Files {
		f.Path = path.Join(strings.Trim(folder, "/"), f.Path)
		if !fs.ValidPath(f.Path) {
			return r, fmt.Errorf("the patch is to %s, which is outside %s: check the state's repository_folder", f.Path, repository)
		}
		r.Files = append(r.Files, f)
	}
	return r, nil
}

// Patched gives a file's content with the patch applied, and its byte-order mark kept if it has one.
// It reports false unless the content is UTF-8, and is what the patch was made from.
func (f File) Patched(content []byte) (string, bool) {
	text, err := input.ReadText(bytes.NewReader(content), input.Unlimited)
	mark, isUTF8 := bytes.CutSuffix(content, text)
	return string(mark) + string(f.New), err == nil && isUTF8 && bytes.Equal(text, f.Old)
}

// Rebase gives what to commit in the place of a file's content on the default branch, which is nil if that has none.
// It refuses any content but what the patch was made from, since committing would undo whatever else has been merged.
func (f File) Rebase(content []byte) (string, error) {
	patched, ok := f.Patched(content)
	if !ok || (content == nil) != (f.Old == nil) {
		return "", fmt.Errorf("%s on the default branch is not the file that was patched: bring the state's code up to date, or check its repository_folder", f.Path)
	}
	return patched, nil
}
