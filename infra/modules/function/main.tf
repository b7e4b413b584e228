# One function, with a role, a policy and a log group of its own.

resource "aws_cloudwatch_log_group" "this" {
  name              = "/aws/lambda/${var.name}"
  retention_in_days = var.log_retention_days
}

resource "aws_iam_role" "this" {
  name        = var.name
  description = var.description

  assume_role_policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = "lambda.amazonaws.com" } }]
  })
}

locals {
  statements = merge(var.statements, {
    LambdaWritesLogs = {
      actions   = ["logs:CreateLogStream", "logs:PutLogEvents"]
      resources = ["${aws_cloudwatch_log_group.this.arn}:*"]
      like      = {}
    }
  })
}

resource "aws_iam_role_policy" "this" {
  name = var.name
  role = aws_iam_role.this.id

  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [
      for sid, s in local.statements : merge(
        { Sid = sid, Effect = "Allow", Action = s.actions, Resource = s.resources },
        length(s.like) > 0 ? { Condition = { StringLike = s.like } } : {},
      ) if length(s.resources) > 0
    ]
  })
}

resource "aws_lambda_function" "this" {
  function_name    = var.name
  description      = var.description
  role             = aws_iam_role.this.arn
  runtime          = "provided.al2023"
  architectures    = ["arm64"]
  handler          = "bootstrap"
  filename         = var.zip
  source_code_hash = fileexists(var.zip) ? filebase64sha256(var.zip) : null
  memory_size      = var.memory_mb
  timeout          = var.timeout_seconds

  ephemeral_storage {
    size = var.storage_mb
  }

  environment {
    variables = { for key, value in var.environment : key => value if value != "" }
  }

  lifecycle {
    precondition {
      condition     = fileexists(var.zip)
      error_message = "${var.zip} is missing. Set artifacts to the unpacked functions archive of the module's release or, in a clone, run `make build`."
    }
  }

  # Lambda checks the role's permissions when a source or a destination is attached.
  depends_on = [aws_iam_role_policy.this]
}
