package export

import "time"

// State is a line of the states command.
type State struct {
	Name      string   `json:"name"`
	Source    string   `json:"source"`
	Owner     string   `json:"owner"`
	Pipelines []string `json:"pipelines"`
	Code      string   `json:"code"`
	// Serial, WrittenAt and Resources are of the latest version that was read.
	Serial    int64     `json:"serial"`
	WrittenAt time.Time `json:"written_at,omitzero"`
	Resources int       `json:"resources"`
	// Configured is false for one that came by --state, or whose entry is gone. Indexed means that the ledger has a version.
	Configured bool `json:"configured"`
	Indexed    bool `json:"indexed"`
	// Error says why it could not be read when that was last tried.
	Error string `json:"error"`
}
