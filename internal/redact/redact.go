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

// fetching holds the Terraform types whose reading fetches a secret or stored data, whatever their schemas and states show.
var fetching = []string{
	"aws_secretsmanager_secret_version", "aws_ssm_parameter", "aws_api_gateway_api_key", "aws_api_gateway_usage_plan_key",
	"aws_amplify_app", "aws_amplify_branch", "aws_cognito_identity_provider", "aws_glue_connection", "aws_dms_certificate",
	"aws_directory_service_radius_settings", "aws_media_package_channel", "aws_pinpoint_baidu_channel", "aws_pinpoint_gcm_channel",
	"aws_dx_bgp_peer", "aws_dx_private_virtual_interface", "aws_dx_public_virtual_interface", "aws_dx_transit_virtual_interface",
	"aws_dx_hosted_private_virtual_interface", "aws_dx_hosted_public_virtual_interface", "aws_dx_hosted_transit_virtual_interface",
	"aws_appconfig_hosted_configuration_version", "aws_dynamodb_table_item",
	"aws_cloudfrontkeyvaluestore_key", "aws_cloudfrontkeyvaluestore_keys_exclusive",
}

// givenOnce holds the Terraform types whose secret AWS gives when it makes the resource, and never to a reader.
var givenOnce = []string{
	"aws_iam_access_key", "aws_iam_user_login_profile", "aws_iam_service_specific_credential", "aws_kms_grant", "aws_iot_certificate",
}

// SecretGivenOnce reports whether the provider reads a type's instances without the secret that their state holds.
func SecretGivenOnce(typ string) bool { return slices.Contains(givenOnce, typ) }

// ReadFetchesSecret reports whether the provider is known to ask AWS for a secret, or for stored data, to read an instance of a type.
func ReadFetchesSecret(typ string) bool { return SecretID(typ) || slices.Contains(fetching, typ) }

// SecretID reports whether the id of a Terraform type's instances holds a secret, which state does not mark.
func SecretID(typ string) bool { return typ == "aws_appsync_api_key" || typ == "aws_wafv2_api_key" }
