package load

import (
	"context"
	"fmt"
	"io"
	"strings"
)

// Of each 1,000 resources in an inventory, one state holds the first 700. An account has 5,000.
const (
	perState   = 1000
	heldOfEach = 700
	perAccount = 5000
)

// InventoryFile is the name of what WriteInventory lists.
const InventoryFile = "inventory.json"

// WriteInventory puts a reply of Resource Explorer in a folder, with the states and the configuration
// to set it against. It gives how many of the resources a state holds.
func WriteInventory(ctx context.Context, dir string, resources int) (managed int, err error) {
	states := "version: 1\nstates:\n"
	for first := 0; first < resources; first += perState {
		if err := ctx.Err(); err != nil {
			return 0, err
		}
		name, end := fmt.Sprint("stack-", first/perState), min(first+heldOfEach, resources)
		states += fmt.Sprintf("  - {name: %s, source: states/%[1]s.tfstate, account: %q, region: %s}\n", name, resource(first).account(), region)
		managed += end - first
		err := create(dir, "states/"+name+".tfstate", func(w io.Writer) error {
			return writeState(w, name, first, end, func(r resource) string { return r.inItsAccount(r.block(r.tags(`%q:%q`))) })
		})
		if err != nil {
			return 0, err
		}
	}
	err = create(dir, "driftledger.yaml", func(w io.Writer) error {
		_, err := io.WriteString(w, states)
		return err
	})
	if err != nil {
		return 0, err
	}
	return managed, create(dir, InventoryFile, func(w io.Writer) error {
		return writeList(w, `{"Resources":[`, "]}\n", 0, resources, func(n int) string { return resource(n).listing() })
	})
}

func (r resource) account() string { return fmt.Sprintf("2%011d", r/perAccount) }

// inItsAccount moves a resource's text from the trail's one account to its own.
func (r resource) inItsAccount(text string) string {
	return strings.ReplaceAll(text, account, r.account())
}

// tags lists a resource's tags, each in a format that takes its key and value. No two resources have
// the same name, and every other one lacks a tag that is required.
func (r resource) tags(format string) string {
	tags := []string{
		fmt.Sprintf(format, "Name", fmt.Sprint("resource-", int(r))),
		fmt.Sprintf(format, "owner", teams[int(r/perState)%len(teams)]),
		fmt.Sprintf(format, "environment", "production"),
	}
	if r%2 == 0 {
		tags = append(tags, fmt.Sprintf(format, "application", fmt.Sprint("app-", int(r/perState))))
	}
	return strings.Join(tags, ",")
}

// listing is the resource as Resource Explorer has it.
func (r resource) listing() string {
	return r.inItsAccount(fmt.Sprintf(`{"Arn":%q,"OwningAccountId":%q,"Region":%q,"ResourceType":"%s:resource","Properties":[{"Name":"tags","Data":[%s]}]}`,
		r.fill("$ARN", 0), account, region, r.kind().service, r.tags(`{"Key":%q,"Value":%q}`)))
}
