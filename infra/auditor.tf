# What people may do with the evidence. An auditor reads; only the jobs and an exporter sign.

locals {
  read_ledger = {
    Sid      = "ReadLedger"
    Effect   = "Allow"
    Action   = ["dynamodb:BatchGetItem", "dynamodb:Query", "dynamodb:DescribeTable"]
    Resource = local.statements.UseLedger.resources
  }

  # The configuration alone: the plans in the same bucket hold secrets.
  read_configuration = {
    Sid      = "ReadConfiguration"
    Effect   = "Allow"
    Action   = local.statements.ReadConfiguration.actions
    Resource = local.statements.ReadConfiguration.resources
  }

  # Object Lock keeps versions, not names: a seal that was overwritten or deleted is among the versions.
  auditing = [
    local.read_ledger,
    local.read_configuration,
    { Sid = "ReadPublicKey", Effect = "Allow", Action = ["kms:GetPublicKey"], Resource = [aws_kms_key.seals.arn] },
    { Sid = "ListSeals", Effect = "Allow", Action = ["s3:ListBucket", "s3:ListBucketVersions"], Resource = [aws_s3_bucket.seals.arn] },
    { Sid = "ReadSeals", Effect = "Allow", Action = ["s3:GetObject", "s3:GetObjectVersion", "s3:GetObjectRetention"], Resource = [local.seals_arn] },
  ]

  # An export signs a bundle of what the hourly job has sealed. It writes nothing.
  exporting = [
    local.read_ledger,
    local.read_configuration,
    { Sid = "SignBundles", Effect = "Allow", Action = local.statements.SignSeals.actions, Resource = local.statements.SignSeals.resources },
  ]
}

resource "aws_iam_role" "auditor" {
  count = length(var.auditors) > 0 ? 1 : 0

  name        = "${var.name}-auditor"
  description = "Reads driftledger's ledger, seals and public key"

  assume_role_policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { AWS = var.auditors } }]
  })
}

resource "aws_iam_role_policy" "auditor" {
  count = length(aws_iam_role.auditor)

  name   = aws_iam_role.auditor[0].name
  role   = aws_iam_role.auditor[0].id
  policy = jsonencode({ Version = "2012-10-17", Statement = local.auditing })
}
