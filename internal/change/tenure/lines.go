package tenure

import (
	"cmp"

	"github.com/driftledger/driftledger/internal/terraform"
	"github.com/driftledger/driftledger/internal/terraform/setting"
)

// Lines holds places in a state's code, each a file and a line. That of a resource block is under
// its address without keys, and that of a setting's value under a LineKey.
type Lines map[string]string

// LineKey names a setting of one instance, or of every instance of a block.
func LineKey(address, path string) string { return address + " " + path }

// Of gives where an instance's argument, or one entry of it, is written. Failing that, it gives the block's place, or "".
func (l Lines) Of(address, argument, key string) string {
	block := terraform.Block(address)
	at := func(path string) string { return cmp.Or(l[LineKey(address, path)], l[LineKey(block, path)]) }
	return cmp.Or(at(setting.Key(argument, key)), at(argument), l[block])
}
