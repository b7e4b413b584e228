resource "aws_s3_bucket" "configuration" {
  bucket        = "${var.name}-${local.account}-${local.region}"
  force_destroy = !var.deletion_protection
}

resource "aws_s3_object" "configuration" {
  bucket                 = aws_s3_bucket_versioning.hub["configuration"].bucket
  key                    = "driftledger.yaml"
  source                 = var.config_file
  source_hash            = filesha256(var.config_file)
  content_type           = "application/yaml"
  server_side_encryption = "AES256"
}

# What should be watched, for doctor to compare with what is.
resource "aws_s3_object" "manifest" {
  bucket                 = aws_s3_bucket_versioning.hub["configuration"].bucket
  key                    = "deployment.json"
  content_type           = "application/json"
  server_side_encryption = "AES256"

  content = jsonencode({
    version       = 1
    name          = var.name
    account       = local.account
    region        = local.region
    accounts      = local.accounts
    regions       = module.rules.regions
    rules         = module.rules.digests
    trail         = local.trail
    trail_role    = var.trail_role == null ? "" : var.trail_role
    state_buckets = var.state_buckets
    architecture  = "arm64"
    inspection    = local.inspecting
    signing_key   = aws_kms_key.seals.arn
  })
}

# Made empty, so that its value never passes through Terraform.
resource "aws_secretsmanager_secret" "slack" {
  name                    = "${var.name}-slack"
  description             = "JSON with the Slack app's bot_token and signing_secret"
  recovery_window_in_days = var.deletion_protection ? 30 : 0
}
