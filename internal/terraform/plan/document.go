package plan

import (
	"iter"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/driftledger/driftledger/internal/terraform"
)

// document is the part of a plan's JSON that is kept.
type document struct {
	FormatVersion string    `json:"format_version"`
	Timestamp     string    `json:"timestamp"`
	Complete      *bool     `json:"complete"`
	Errored       bool      `json:"errored"`
	PlannedValues *struct{} `json:"planned_values"`
	Changes       []change  `json:"resource_changes"`
	Drift         []change  `json:"resource_drift"`
	PriorState    struct {
		Values struct {
			Root stateModule `json:"root_module"`
		} `json:"values"`
	} `json:"prior_state"`
	Variables map[string]struct {
		Value jsontext.Value `json:"value"`
	} `json:"variables"`
	Configuration configuration `json:"configuration"`

	// These tell the files that are mistaken for a plan.
	Values  *struct{} `json:"values"`
	Lineage string    `json:"lineage"`
	Level   string    `json:"@level"`
}

// managed leaves out data sources, and deposed objects, which share their successor's address.
func managed(changes []change) iter.Seq[*change] {
	return func(yield func(*change) bool) {
		for i := range changes {
			if c := &changes[i]; c.Mode == "managed" && c.Deposed == "" && !yield(c) {
				return
			}
		}
	}
}

type stateModule struct {
	Address   string `json:"address"`
	Resources []struct {
		Address string         `json:"address"`
		Mode    string         `json:"mode"`
		Index   jsontext.Value `json:"index"`
		Deposed string         `json:"deposed_key"`
	} `json:"resources"`
	Children []stateModule `json:"child_modules"`
}

// within reports whether every managed instance of a module and its children is among the addresses.
func (m stateModule) within(addresses map[string]bool) bool {
	for _, r := range m.Resources {
		address := terraform.WithModule(m.Address, r.Address)
		// Terraform 0.12 leaves out the index too.
		if len(r.Index) > 0 && r.Index.Kind() != 'n' && !strings.HasSuffix(address, "]") {
			address += "[" + string(r.Index) + "]"
		}
		if r.Mode == "managed" && r.Deposed == "" && !addresses[address] {
			return false
		}
	}
	return !slices.ContainsFunc(m.Children, func(child stateModule) bool { return !child.within(addresses) })
}
