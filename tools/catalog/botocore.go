package main

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

type model struct {
	Metadata   struct{ SigningName, EndpointPrefix, ServiceID string }
	Operations map[string]struct{ Input struct{ Shape string } }
	Shapes     map[string]shape
}

// shape is a type in a service's model.
type shape struct {
	Type        string
	Required    []string
	Enum        []string
	Members     map[string]member // of a structure
	Member, Key member            // of a list, and of a map
}

type member struct {
	Shape, Location, LocationName, Documentation string
	IdempotencyToken                             bool
}

// sdkService is what the provider's calls need from a service's model.
type sdkService struct {
	prefix   string              // in IAM
	required map[string][]string // each operation's required inputs
	model    *model
}

// readBotocore adds every operation under its IAM prefix, and every name that its events' source may have.
func (c *catalog) readBotocore(dir string) error {
	paths, err := filepath.Glob(filepath.Join(dir, "*", "*", "service-2.json"))
	if err != nil {
		return err
	}
	if len(paths) == 0 {
		return fmt.Errorf("no service models in %s", dir)
	}
	newest := map[string]string{}
	for _, path := range paths { // sorted, and a version is a date
		newest[filepath.Base(filepath.Dir(filepath.Dir(path)))] = path
	}
	for _, service := range slices.Sorted(maps.Keys(newest)) {
		var m model
		if err := readJSON(newest[service], &m); err != nil {
			return err
		}
		signing := cmp.Or(m.Metadata.SigningName, m.Metadata.EndpointPrefix)
		names := []string{strings.ToLower(signing), m.Metadata.EndpointPrefix, service}
		prefix := c.iamPrefix(names, m)
		required := map[string][]string{}
		c.services[strings.Join(words(m.Metadata.ServiceID), "")] = sdkService{prefix, required, &m}
		for name, op := range m.Operations {
			required[name] = m.Shapes[op.Input.Shape].Required
			call := c.call(prefix, name)
			call.name, call.api = name, true
		}
		for _, name := range names {
			for _, source := range []string{name, strings.TrimPrefix(name, "api."), strings.ReplaceAll(name, ".", "-")} {
				if source != prefix && source != "" {
					c.sources = append(c.sources, source+"\t"+prefix)
				}
			}
		}
	}
	return nil
}

// iamPrefix is the first of a service's names that IAM knows, or else the IAM service that has most of its operations.
func (c *catalog) iamPrefix(names []string, m model) string {
	for _, name := range names {
		if c.calls[name] != nil {
			return name
		}
	}
	best, most := names[0], len(m.Operations)*2/3
	for _, prefix := range slices.Sorted(maps.Keys(c.calls)) {
		shared := 0
		for name := range m.Operations {
			if c.calls[prefix][strings.ToLower(name)] != nil {
				shared++
			}
		}
		if shared > most {
			best, most = prefix, shared
		}
	}
	return best
}
