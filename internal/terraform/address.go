package terraform

import (
	"regexp"
	"strconv"
	"strings"
)

var escapeTemplates = strings.NewReplacer("${", "$${", "%{", "%%{")

// SpellKey writes a key of for_each as an address has it, brackets included.
func SpellKey(key string) string { return "[" + escapeTemplates.Replace(strconv.Quote(key)) + "]" }

// instanceKey matches what an instance's address adds to its block's.
var instanceKey = regexp.MustCompile(`\[(\d+|"(\\.|[^"\\])*")\]| \(deposed object .*\)$`)

// Block gives the address of an instance's block: module.a.aws_vpc.x for module.a[0].aws_vpc.x["y"].
func Block(address string) string { return instanceKey.ReplaceAllString(address, "") }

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
