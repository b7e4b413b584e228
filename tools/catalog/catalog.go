package main

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
)

// catalog gathers what the three sources say.
type catalog struct {
	calls    map[string]map[string]*call // by IAM prefix, then lower-case name
	services map[string]sdkService       // by the name of the Go SDK's package
	// Finished rows.
	kinds, sources, types, arguments []string
	names                            nameTable
}

// call is an API operation, an IAM action, or both.
type call struct {
	name    string
	access  string   // IAM's level: R(ead), W(rite), T(agging), P(ermissions); empty if IAM has no such action
	api     bool     // an SDK has it
	kinds   []string // with * after those that IAM requires
	callers []string // type:phases
}

func newCatalog() *catalog {
	return &catalog{calls: map[string]map[string]*call{}, services: map[string]sdkService{}}
}

// call finds or adds a call.
func (c *catalog) call(prefix, name string) *call {
	if c.calls[prefix] == nil {
		c.calls[prefix] = map[string]*call{}
	}
	key := strings.ToLower(name)
	if c.calls[prefix][key] == nil {
		c.calls[prefix][key] = &call{name: name}
	}
	return c.calls[prefix][key]
}

func (c *catalog) callRows() []string {
	var rows []string
	for prefix, calls := range c.calls {
		for _, call := range calls {
			flags := call.access
			if call.api {
				flags += "a"
			}
			slices.Sort(call.callers)
			row := []string{prefix + ":" + call.name, flags, strings.Join(call.kinds, ","), strings.Join(slices.Compact(call.callers), ",")}
			rows = append(rows, strings.TrimRight(strings.Join(row, "\t"), "\t"))
		}
	}
	return rows
}

func readJSON(path string, into any) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, into); err != nil {
		return fmt.Errorf("parse %s: %w", path, err)
	}
	return nil
}
