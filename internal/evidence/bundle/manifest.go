// Package bundle writes, verifies and samples an auditor's bundle: a zip that holds every sealed
// entry of a period, with the seals that prove it. Changes are streamed, so memory does not grow
// with their number. The period's findings, watches and moved verdicts are held, and one day's answers about runs.
package bundle

import (
	"errors"
	"fmt"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/driftledger/driftledger/internal/evidence/seal"
)

// Version is the format that this package writes, and the newest that it reads.
const Version = 2

// firstWithAnswers is the first format that has answers among its entries, and reviews in its changes.
const firstWithAnswers = 2

// firstWithTables is the first format whose CSV files follow from its JSON Lines.
const firstWithTables = 2

// firstWithFindings is the first format whose findings, exceptions, exclusions and gaps follow from its entries.
const firstWithFindings = 2

// The files of a bundle.
const (
	manifestFile     = "manifest.json"
	signatureFile    = "manifest.sig"
	sealsFile        = "seals.jsonl"
	entriesFile      = "entries.jsonl"
	changesFile      = "changes.jsonl"
	decisionsFile    = "decisions.jsonl"
	findingsFile     = "findings.jsonl"
	exceptionsFile   = "exceptions.jsonl"
	changesTable     = "changes.csv"
	findingsTable    = "findings.csv"
	decisionsTable   = "decisions.csv"
	evidenceFile     = "evidence.jsonl"
	gapsFile         = "gaps.jsonl"
	exclusionsFile   = "exclusions.jsonl"
	reclassifiedFile = "reclassified.jsonl"
	usesFile         = "configurations.jsonl"
	pageFile         = "index.html"
)

func configurationFile(hash string) string { return "configurations/" + hash + ".yaml" }

// purpose keeps a manifest's signature from passing for that of any other document.
const purpose = "manifest"

// The limits of a bundle. Export keeps to them too, so it writes nothing that Verify would refuse.
const (
	maxFiles     = 10_000
	maxLine      = 8 << 20
	maxDocument  = 4 << 20   // the manifest, its signature, or a seal on its own
	maxSeals     = 64 << 20  // the chain is held in memory
	maxAnswers   = 256 << 20 // of one day, which are held in memory
	maxUnpacked  = 32 << 30
	maxDirectory = 8 << 20 // the zip's own list of files
)

// Period is a range of UTC days, such as 2026-12-01, that includes both ends.
type Period struct {
	Since string `json:"since"`
	Until string `json:"until"`
}

// Times gives the period's start, and the first instant after it.
func (p Period) Times() (from, to time.Time, err error) {
	from, errFrom := time.Parse(time.DateOnly, p.Since)
	last, errLast := time.Parse(time.DateOnly, p.Until)
	if errFrom != nil || errLast != nil || last.Before(from) {
		return from, to, fmt.Errorf("%q to %q is not a range of days", p.Since, p.Until)
	}
	return from, last.AddDate(0, 0, 1), nil
}

// Manifest is the signed list of what a bundle holds.
type Manifest struct {
	Version    int       `json:"version"`
	Period     Period    `json:"period"`
	ExportedAt time.Time `json:"exported_at"`
	// Configuration is the hash of the one that gives the tables their accounts' names and deadlines.
	Configuration string `json:"configuration,omitempty"`
	// UnreadStates names those whose latest versions the ledger lacked at export. They are signed, but not sealed.
	UnreadStates []string `json:"unread_states,omitempty"`
	// Key signed the manifest. It counts only if the chain of seals ends with it.
	Key   seal.PublicKey  `json:"key"`
	Head  Head            `json:"head"`
	Files map[string]File `json:"files"`
}

// Head names the last seal of a chain.
type Head struct {
	Number int    `json:"number"`
	Hash   string `json:"hash"`
}

// File stands for one file's content.
type File struct {
	SHA256 string `json:"sha256"`
	Size   int64  `json:"size"`
}

func parseManifest(text []byte) (m Manifest, err error) {
	// A newer format may differ in anything but this.
	var format struct {
		Version int `json:"version"`
	}
	if err := json.Unmarshal(text, &format); err != nil {
		return m, err
	}
	switch {
	case format.Version > Version:
		return m, fmt.Errorf("the bundle's format is version %d, and this driftledger reads up to version %d: use a newer one", format.Version, Version)
	case format.Version < 1:
		return m, errors.New("it has no version")
	}
	if err := json.Unmarshal(text, &m); err != nil {
		return m, err
	}
	_, _, err = m.Period.Times()
	return m, err
}
