package catalog

import "slices"

// AccountSetting reports whether a Terraform type is a setting of a whole account, or of an account in
// one region. If an account can have several, selector is the argument that says which one is meant.
func AccountSetting(typ string) (selector string, ok bool) {
	selector, ok = accountSettings[typ]
	return selector, ok
}

// SetsAccount reports whether Terraform makes the call only for settings of the account.
func (c Call) SetsAccount() bool {
	return len(c.TerraformTypes) > 0 && !slices.ContainsFunc(c.TerraformTypes, func(caller Caller) bool {
		_, ok := accountSettings[caller.Type]
		return !ok
	})
}

// accountSettings gives each such type's selector. Neither the provider's schema nor IAM's marks them.
var accountSettings = map[string]string{
	"aws_account_alternate_contact":                                "alternate_contact_type",
	"aws_account_primary_contact":                                  "",
	"aws_account_region":                                           "region_name",
	"aws_api_gateway_account":                                      "",
	"aws_arczonalshift_autoshift_observer_notification_status":     "",
	"aws_auditmanager_account_registration":                        "",
	"aws_auditmanager_organization_admin_account_registration":     "",
	"aws_backup_global_settings":                                   "",
	"aws_backup_region_settings":                                   "",
	"aws_bedrock_model_invocation_logging_configuration":           "",
	"aws_chimesdkvoice_global_settings":                            "",
	"aws_cloudwatch_otel_enrichment":                               "",
	"aws_computeoptimizer_enrollment_status":                       "",
	"aws_config_retention_configuration":                           "",
	"aws_costoptimizationhub_enrollment_status":                    "",
	"aws_costoptimizationhub_preferences":                          "",
	"aws_detective_organization_admin_account":                     "",
	"aws_devopsguru_event_sources_config":                          "",
	"aws_devopsguru_service_integration":                           "",
	"aws_ebs_default_kms_key":                                      "",
	"aws_ebs_encryption_by_default":                                "",
	"aws_ebs_snapshot_block_public_access":                         "",
	"aws_ec2_allowed_images_settings":                              "",
	"aws_ec2_availability_zone_group":                              "group_name",
	"aws_ec2_default_credit_specification":                         "instance_family",
	"aws_ec2_image_block_public_access":                            "",
	"aws_ec2_instance_metadata_defaults":                           "",
	"aws_ec2_serial_console_access":                                "",
	"aws_ecr_account_setting":                                      "name",
	"aws_ecr_registry_policy":                                      "",
	"aws_ecr_registry_scanning_configuration":                      "",
	"aws_ecr_replication_configuration":                            "",
	"aws_ecs_account_setting_default":                              "name",
	"aws_emr_block_public_access_configuration":                    "",
	"aws_fms_admin_account":                                        "",
	"aws_glue_data_catalog_encryption_settings":                    "",
	"aws_glue_resource_policy":                                     "",
	"aws_guardduty_organization_admin_account":                     "",
	"aws_iam_account_alias":                                        "",
	"aws_iam_account_password_policy":                              "",
	"aws_iam_organizations_features":                               "",
	"aws_iam_outbound_web_identity_federation":                     "",
	"aws_iam_security_token_service_preferences":                   "",
	"aws_inspector2_delegated_admin_account":                       "",
	"aws_inspector2_organization_configuration":                    "",
	"aws_iot_event_configurations":                                 "",
	"aws_iot_indexing_configuration":                               "",
	"aws_iot_logging_options":                                      "",
	"aws_lakeformation_data_lake_settings":                         "",
	"aws_macie2_account":                                           "",
	"aws_macie2_classification_export_configuration":               "",
	"aws_macie2_organization_admin_account":                        "",
	"aws_macie2_organization_configuration":                        "",
	"aws_notifications_organizations_access":                       "",
	"aws_observabilityadmin_telemetry_enrichment":                  "",
	"aws_observabilityadmin_telemetry_evaluation":                  "",
	"aws_observabilityadmin_telemetry_evaluation_for_organization": "",
	"aws_organizations_aws_service_access":                         "service_principal",
	"aws_quicksight_account_settings":                              "",
	"aws_quicksight_ip_restriction":                                "",
	"aws_quicksight_key_registration":                              "",
	"aws_ram_sharing_with_organization":                            "",
	"aws_rds_certificate":                                          "",
	"aws_s3_account_public_access_block":                           "",
	"aws_sagemaker_servicecatalog_portfolio_status":                "",
	"aws_securityhub_account":                                      "",
	"aws_securityhub_organization_admin_account":                   "",
	"aws_securityhub_organization_configuration":                   "",
	"aws_servicecatalog_organizations_access":                      "",
	"aws_servicequotas_auto_management":                            "",
	"aws_servicequotas_template_association":                       "",
	"aws_sesv2_account_suppression_attributes":                     "",
	"aws_sesv2_account_vdm_attributes":                             "",
	"aws_shield_drt_access_log_bucket_association":                 "log_bucket",
	"aws_shield_drt_access_role_arn_association":                   "",
	"aws_shield_proactive_engagement":                              "",
	"aws_shield_subscription":                                      "",
	"aws_sns_sms_preferences":                                      "",
	"aws_spot_datafeed_subscription":                               "",
	"aws_uxc_account_customizations":                               "",
	"aws_vpc_block_public_access_options":                          "",
	"aws_vpc_ipam_organization_admin_account":                      "",
	"aws_xray_encryption_config":                                   "",
	"aws_xray_trace_segment_destination":                           "",
}
