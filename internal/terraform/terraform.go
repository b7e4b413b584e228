// Package terraform holds what Terraform's states, plans and code have in common. Its subpackages read each of them.
package terraform

import (
	"bufio"
	"io"
	"strings"

	"github.com/driftledger/driftledger/internal/base/input"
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

// IsAWS reports whether a type is the AWS provider's, from whichever registry or mirror.
func IsAWS(resourceType string) bool { return strings.HasPrefix(resourceType, "aws_") }
