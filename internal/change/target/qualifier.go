package target

import (
	"strings"

	"github.com/driftledger/driftledger/internal/catalog"
)

// unqualified gives the name in a value that is less than an ARN but more than a name: "api:7".
func unqualified(kind *catalog.Kind, value string) (name string, ok bool) {
	if kind == nil {
		return "", false
	}
	switch kind.Prefix + ":" + kind.Name {
	case "lambda:function":
		name, _ = CutFunction(value)
	case "ecs:task-definition", "ecs:daemon-task-definition", "batch:job-definition", "logs:log-group":
		name, _, _ = strings.Cut(value, ":")
	}
	return name, name != "" && name != value
}

// CutFunction splits a Lambda function's name, partial ARN or ARN from the version or alias that may follow it.
func CutFunction(value string) (name, qualifier string) {
	if _, rest, ok := strings.Cut(value, ":function:"); ok {
		value = rest
	}
	name, qualifier, _ = strings.Cut(value, ":")
	return name, qualifier
}
