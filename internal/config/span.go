package config

import (
	"errors"
	"strconv"
	"strings"
	"time"
)

const (
	day         = 24 * time.Hour
	longestSpan = 3650 * day
)

var units = map[string]time.Duration{
	"min": time.Minute, "minute": time.Minute, "h": time.Hour, "hr": time.Hour, "hour": time.Hour,
	"d": day, "day": day, "w": 7 * day, "week": 7 * day,
}

// ParseSpan reads a length of time such as 36h, 7d, "2 weeks" or 1d12h. Its error says only what to write instead.
func ParseSpan(text string) (time.Duration, error) {
	const numerals = digits + "."
	errForm := errors.New("write a number and a unit, as in 90min, 36h, 7d or 2w")
	var total float64
	for rest := strings.ToLower(strings.Join(strings.Fields(text), "")); rest != ""; {
		afterNumber := strings.TrimLeft(rest, numerals)
		number, err := strconv.ParseFloat(strings.TrimSuffix(rest, afterNumber), 64)
		rest = strings.TrimLeft(afterNumber, letters)
		word := strings.TrimSuffix(afterNumber, rest)
		unit, known := units[strings.TrimSuffix(word, "s")]
		switch {
		case word == "m":
			return 0, errors.New("m could be minutes or months; write min, or days as in 30d")
		case err != nil || !known:
			return 0, errForm
		}
		total += number * float64(unit)
	}
	if total < float64(time.Minute) || total > float64(longestSpan) {
		return 0, errors.New("write a span between a minute and ten years, such as 7d")
	}
	return time.Duration(total), nil
}
