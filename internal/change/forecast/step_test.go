package forecast_test

import (
	"strings"
	"testing"

	"github.com/driftledger/driftledger/internal/change/forecast"
)

func TestNoValueIsGivenToPasteIntoSharedCode(t *testing.T) {
	for address, shared := range map[string]bool{
		"aws_lambda_function.f":            false,
		`aws_lambda_function.f["cart"]`:    true,
		"module.web.aws_lambda_function.f": true,
	} {
		words := forecast.Step{Action: forecast.ApplyToUndo, Address: address, Argument: "memory_size", Value: "1024", Bare: true}.String()
		if strings.Contains(words, "memory_size = 1024") == shared || strings.Contains(words, "driftledger fix") != shared {
			t.Errorf("for %s: %s", address, words)
		}
	}
}
