// Package redact decides what may be kept of a record, a state, a plan or code.
//
// It lists what stays, and not what goes: ids, names, ARNs, short plain values, short descriptions and policies.
// Any other text is free text, which may hold a secret whatever it is called, and is not kept even as a digest.
// A value's Place, which the names around it give, can narrow that further.
//
// The rules may only tighten, and a value goes whole or not at all. So redacting what an earlier version
// stored gives the same as redacting the original, on which rescans and `evidence verify --trail` rely.
package redact

import (
	"slices"
	"strings"
)

// Version counts the sets of rules. Raise it when they tighten, so that stored records are redacted again.
const Version = 2

// Placeholder stands where a value was.
const Placeholder = "[redacted]"

const hiddenByAWS = "HIDDEN_DUE_TO_SECURITY_REASONS"

// Hidden reports whether a value is, or holds, a placeholder: this package's or CloudTrail's own.
func Hidden(value string) bool {
	return IsPlaceholder(value) || strings.Contains(value, Placeholder) || strings.Contains(value, hiddenByAWS)
}

// IsPlaceholder reports whether a value is a placeholder and nothing more. Each service has its own.
func IsPlaceholder(value string) bool {
	switch value {
	case Placeholder, hiddenByAWS, "<sensitiveDataRemoved>", "[PROTECTED]", "REDACTED", "<REDACTED>", "[REDACTED]":
		return true
	}
	if !strings.HasPrefix(value, "***") { // one star is a wildcard
		return false
	}
	rest := strings.Trim(value, "* ")
	return rest == "" || rest == "REDACTED"
}

// fetching holds the Terraform types whose reading fetches a secret or stored data, though their schemas mark no computed attribute as sensitive.
var fetching = []string{
	"aws_secretsmanager_secret_version", "aws_cognito_identity_provider", "aws_glue_connection",
	"aws_dynamodb_table_item", "aws_cloudfrontkeyvaluestore_key", "aws_cloudfrontkeyvaluestore_keys_exclusive",
}

// ReadFetchesSecret reports whether the provider is known to ask AWS for a secret, or for stored data, to read an instance of a type.
func ReadFetchesSecret(typ string) bool { return SecretID(typ) || slices.Contains(fetching, typ) }

// SecretID reports whether the id of a Terraform type's instances holds a secret, which state does not mark.
func SecretID(typ string) bool { return typ == "aws_appsync_api_key" || typ == "aws_wafv2_api_key" }
