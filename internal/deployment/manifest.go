package deployment

import (
	"fmt"
	"io"

	"github.com/go-json-experiment/json"
)

// ManifestVersion is the newest form of manifest that this build reads.
const ManifestVersion = 1

// Manifest is what the module was asked to watch.
type Manifest struct {
	Version int `json:"version"`
	// Accounts and Regions should each have a forwarder. An organisation may list no accounts.
	Accounts []string `json:"accounts"`
	Regions  []string `json:"regions"`
	// Trail is the s3:// folder that holds AWSLogs/, if the module was given one.
	Trail        string   `json:"trail"`
	StateBuckets []string `json:"state_buckets"`
}

// ReadManifest reads deployment.json.
func ReadManifest(in io.Reader) (Manifest, error) {
	var m Manifest
	if err := json.UnmarshalRead(io.LimitReader(in, 1<<20), &m); err != nil {
		return m, fmt.Errorf("read the deployment's manifest: %w", err)
	}
	if m.Version > ManifestVersion {
		return m, fmt.Errorf("the deployment's manifest has version %d, and this driftledger reads %d: upgrade it", m.Version, ManifestVersion)
	}
	return m, nil
}
