// Package fix works out the patch that makes a state's code keep a finding's drift.
package fix

// Outcome is whether there is a patch.
type Outcome string

// The outcomes.
const (
	Patched Outcome = "patched"
	Manual  Outcome = "manual" // a person has to change the code
)

// File is one file that a patch changes.
type File struct {
	// Name is as the loader opens it: a path or an s3:// location.
	Name string
	// Path has slashes and is relative to the state's code folder. It may start with "../".
	Path string
	// Old is nil for a new file.
	Old, New []byte
}

// Proposal is a patch, or the reason that there is none.
type Proposal struct {
	Outcome Outcome `json:"outcome"`
	Reason  string  `json:"reason,omitempty"`
	// Place is the file and line to look at, relative to the code folder.
	Place string `json:"place,omitempty"`
	// Patch is a unified diff of the Files.
	Patch string `json:"patch,omitempty"`
	// Withheld means that there are Files but no Patch, since that would show a secret.
	Withheld bool   `json:"withheld,omitzero"`
	Files    []File `json:"-"`
}
