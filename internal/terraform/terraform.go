// Package terraform holds what Terraform's states, plans and code have in common. Its subpackages read each of them.
package terraform

import (
	"bufio"
	"io"
	"strconv"
	"strings"

	"github.com/driftledger/driftledger/internal/base/input"
	"github.com/driftledger/driftledger/internal/base/memo"
)

// The limits of one state or plan.
const (
	MaxSize    = 512 << 20 // bytes
	MaxNesting = 200
)

// JSON gives the text of a state or a plan. Beyond a limit, reading fails with input.ErrTooLarge or input.ErrTooDeep.
func JSON(file io.Reader) *bufio.Reader {
	text := input.Text(bufio.NewReaderSize(file, 64<<10), MaxSize)
	return bufio.NewReader(input.LimitNesting(text, MaxNesting))
}

// KnownFormat reports whether output of terraform show -json with this format_version can be read.
func KnownFormat(version string) bool {
	return strings.HasPrefix(version, "0.") || strings.HasPrefix(version, "1.")
}

// IsAWS reports whether a type is of the aws or the awscc provider, from whichever registry or mirror.
func IsAWS(resourceType string) bool {
	return strings.HasPrefix(resourceType, "aws_") || IsCloudControl(resourceType)
}

// IsCloudControl reports whether a type is of the awscc provider, which works through AWS Cloud Control.
func IsCloudControl(resourceType string) bool { return strings.HasPrefix(resourceType, "awscc_") }

var escapeTemplates = strings.NewReplacer("${", "$${", "%{", "%%{")

// SpellKey writes a key of for_each as an address has it, brackets included.
func SpellKey(key string) string { return "[" + escapeTemplates.Replace(strconv.Quote(key)) + "]" }

// instanceKey matches what an instance's address adds to its block's.
var instanceKey = memo.Pattern(`\[(\d+|"(\\.|[^"\\])*")\]| \(deposed object .*\)$`)

// Block gives the address of an instance's block: module.a.aws_vpc.x for module.a[0].aws_vpc.x["y"].
func Block(address string) string { return instanceKey().ReplaceAllString(address, "") }

// Split gives "a.b" and "aws_vpc.x" for module.a[0].module.b.aws_vpc.x["y"].
func Split(address string) (key, block string) {
	block = Block(address)
	for {
		rest, ok := strings.CutPrefix(block, "module.")
		if !ok {
			return key, block
		}
		var name string
		name, block, _ = strings.Cut(rest, ".")
		key = Join(key, name)
	}
}

// Join puts a dot between two parts of an address or a path, unless the first is empty.
func Join(parent, name string) string {
	if parent == "" {
		return name
	}
	return parent + "." + name
}

// ModuleAddress gives module.a.module.b for the key "a.b".
func ModuleAddress(key string) string { return "module." + strings.ReplaceAll(key, ".", ".module.") }

// WithModule completes an address from terraform show -json, where Terraform 0.12 leaves out the module.
func WithModule(module, address string) string {
	if strings.HasPrefix(address, "module.") {
		return address
	}
	return Join(module, address)
}
