locals {
  trust = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = "lambda.amazonaws.com" } }]
  })
  read = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "s3:GetObject", Resource = "*" }]
  })
}

resource "aws_iam_policy" "read" {
  for_each = toset(["shared", "extra", "widened", "remade"])
  name     = each.key
  policy   = local.read
}

resource "aws_iam_role" "apart" {
  for_each           = toset(["kept", "lost", "added"])
  name               = each.key
  assume_role_policy = local.trust
}

resource "aws_iam_role_policy" "own" {
  for_each = aws_iam_role.apart
  name     = "own"
  role     = each.value.id
  policy   = local.read
}

resource "aws_iam_role_policy_attachment" "shared" {
  for_each   = aws_iam_role.apart
  role       = each.value.name
  policy_arn = aws_iam_policy.read["shared"].arn
}

resource "aws_iam_role" "alone" {
  for_each           = toset(["longer", "trusting", "remade"])
  name               = each.key
  assume_role_policy = local.trust
}

resource "aws_iam_user" "clerk" {
  name = "clerk"
  tags = { desk = "north", shift = "day" }
  lifecycle {
    ignore_changes = [tags["shift"]]
  }
}

resource "aws_iam_user_policy" "clerk" {
  name   = "own"
  user   = aws_iam_user.clerk.name
  policy = local.read
}

resource "aws_iam_access_key" "clerk" {
  user = aws_iam_user.clerk.name
}

resource "aws_iam_group" "clerks" {
  name = "clerks"
}

resource "aws_iam_user_group_membership" "clerk" {
  user   = aws_iam_user.clerk.name
  groups = [aws_iam_group.clerks.name]
}

resource "aws_iam_group_policy_attachment" "clerks" {
  group      = aws_iam_group.clerks.name
  policy_arn = aws_iam_policy.read["shared"].arn
}

resource "aws_iam_account_password_policy" "main" {
  minimum_password_length = 16
  require_numbers         = true
}

resource "aws_kms_key" "tickets" {
  description = "Tickets"
}

resource "aws_kms_alias" "tickets" {
  name          = "alias/tickets"
  target_key_id = aws_kms_key.tickets.key_id
}

resource "aws_secretsmanager_secret" "till" {
  name        = "till"
  description = "Till"
}

resource "aws_secretsmanager_secret_version" "secret" {
  secret_id     = aws_secretsmanager_secret.till.id
  secret_string = "PLANTED-in-a-secret"
}

resource "aws_ssm_parameter" "secret" {
  name  = "/till/key"
  type  = "SecureString"
  value = "PLANTED-in-a-parameter"
}

resource "aws_ssm_parameter" "plain" {
  name        = "/till/currency"
  type        = "String"
  value       = "PLANTED-in-a-plain-parameter"
  description = "Currency"
}

resource "aws_cognito_user_pool" "riders" {
  name = "riders"
}

resource "aws_cognito_user_pool_client" "public" {
  name         = "public"
  user_pool_id = aws_cognito_user_pool.riders.id
}

resource "aws_cognito_user_pool_client" "secret" {
  name            = "secret"
  user_pool_id    = aws_cognito_user_pool.riders.id
  generate_secret = true
}

resource "aws_cognito_user_group" "crew" {
  name         = "crew"
  user_pool_id = aws_cognito_user_pool.riders.id
  precedence   = 3
}
