package severity

import (
	"fmt"
	"strings"
)

// Level orders by <, and is text in JSON and YAML: "low", "medium", "high", "critical". Zero is "".
type Level uint8

// The levels.
const (
	Low Level = iota + 1
	Medium
	High
	Critical
)

var levelNames = [...]string{Low: "low", Medium: "medium", High: "high", Critical: "critical"}

// Parse reads a level's name, in any letter case.
func Parse(name string) (Level, error) {
	for l := Low; l <= Critical; l++ {
		if strings.EqualFold(strings.TrimSpace(name), levelNames[l]) {
			return l, nil
		}
	}
	return 0, fmt.Errorf("unknown severity %q: use low, medium, high or critical", name)
}

// String gives the level's name.
func (l Level) String() string {
	if l > Critical {
		return fmt.Sprintf("severity(%d)", uint8(l))
	}
	return levelNames[l]
}

// MarshalText writes the level's name.
func (l Level) MarshalText() ([]byte, error) {
	if l > Critical {
		return nil, fmt.Errorf("unknown severity %d", uint8(l))
	}
	return []byte(levelNames[l]), nil
}

// UnmarshalText reads what Parse does, and empty text as zero.
func (l *Level) UnmarshalText(text []byte) (err error) {
	if len(text) == 0 {
		*l = 0
		return nil
	}
	*l, err = Parse(string(text))
	return err
}
