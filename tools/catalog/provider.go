package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// readProvider adds the Terraform types, their arguments, and the calls that each makes.
func (c *catalog) readProvider(executable, schemaFile string) error {
	schemas, settings, err := readSchemas(schemaFile)
	if err != nil {
		return err
	}
	graph, err := readCallGraph(executable, schemas)
	if err != nil {
		return err
	}
	uses := graph.uses()
	for _, typ := range slices.Sorted(maps.Keys(schemas)) {
		if _, ok := uses[typ]; !ok {
			return fmt.Errorf("found no factory for %s in %s: is the schema from the same provider?", typ, executable)
		}
		c.addType(typ, schemas[typ], uses[typ])
	}
	arguments, err := probeArguments(executable, settings, schemas)
	if err != nil {
		return err
	}
	for typ, all := range arguments {
		c.arguments = append(c.arguments, argumentRow(typ, all))
	}
	return nil
}

func (c *catalog) addType(typ string, schema resourceSchema, uses []use) {
	votes := map[string]int{}
	var deletes []deleteCall
	for _, u := range uses {
		service, ok := c.services[u.service]
		if !ok { // botocore drops a retired service before the provider does
			service.prefix = u.service
		}
		call := c.call(service.prefix, u.name)
		call.callers = append(call.callers, typ+":"+u.phases)
		votes[service.prefix]++
		if strings.Contains(u.phases, "C") { // a delete often cleans up in other services; a create seldom strays
			votes[service.prefix] += len(uses)
		}
		if strings.Contains(u.phases, "D") {
			deletes = append(deletes, deleteCall{u.name, service.required[u.name]})
		}
	}
	regional := "0"
	if schema.has("region") {
		regional = "1"
	}
	row := []string{typ, servicePrefix(typ, votes), strings.Join(keys(typ, schema, deletes), ","), schema.arn(), regional, schema.importKey()}
	c.types = append(c.types, strings.Join(row, "\t"))
}

// servicePrefix is the service that a type calls most, or the one in its name if it calls none.
func servicePrefix(typ string, votes map[string]int) string {
	best, _, _ := strings.Cut(strings.TrimPrefix(typ, "aws_"), "_")
	for _, prefix := range slices.Sorted(maps.Keys(votes)) {
		if votes[prefix] > votes[best] {
			best = prefix
		}
	}
	return best
}
