package memo

import (
	"regexp"
	"sync"
)

// Pattern gives a function that compiles a regular expression when it is first called. Most runs use few
// of a program's patterns, and compiling them all would delay each start of a Lambda function.
func Pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
