# Everything that a function may do. Only the ledger, its seals, the reports and the hub's own queues are ever written.
# A Sid that starts with Lambda is for calls that Lambda makes with the role, not the function's code.

locals {
  common_grants = ["UseLedger", "ReadConfiguration"]

  grants = {
    ingest = ["WriteInBulk", "LambdaReadsEvents", "ReadTrail", "DecryptTrail", "AssumeTrailRole"]
    index  = concat(["WriteInBulk", "LambdaReadsStateEvents", "ListStates", "ReadStates", "ReadStateVersions", "DecryptStates", "AssumeStateRoles", "ReadHCPToken", "DecryptHCPToken", "ListPlans", "ReadPlans"], keys(local.encryption_statements))
    notify = ["WriteInBulk", "LambdaListsStreams", "LambdaReadsStream", "LambdaKeepsFailedAlerts", "ReadSlackSecret", "ReadSinksSecret", "StartDeliveries"]
    jobs = concat(
      ["WriteInBulk", "LambdaKeepsFailedJobs", "QueueWork", "ListStates", "ReadStates", "DecryptStates", "AssumeStateRoles", "ReadHCPToken", "DecryptHCPToken", "ReadSlackSecret", "ReadSinksSecret"],
      ["ListTrail", "ReadTrail", "DecryptTrail", "AssumeTrailRole"],
      ["SignSeals", "ListSeals", "PublishSeals", "PublishReports", "ReadCodeHostToken", "DecryptCodeHostToken", "ReadTracingTokens", "DecryptTracingTokens"],
      keys(local.inventory_statements),
      keys(local.encryption_statements),
    )

    interact = ["ReadSlackSecret", "StartSlackJobs"]
    inspect = concat(
      ["WriteInBulk", "LambdaListsStreams", "LambdaReadsStream", "ListStates", "ReadStates", "DecryptStates", "AssumeStateRoles", "ReadHCPToken", "DecryptHCPToken"],
      keys(local.inspect_statements),
      keys(local.encryption_statements),
    )
  }

  # The buckets that a function reads as itself. For the others, see bucket_roles.tf.
  state_bucket_arns = [for bucket in var.state_buckets : "arn:${local.partition}:s3:::${bucket}" if !contains(keys(var.state_roles), bucket)]
  trail_bucket_arns = local.trail == "" || var.trail_role != null ? [] : ["arn:${local.partition}:s3:::${local.trail_bucket}"]
  tracing_secrets   = distinct([for host in var.tracing : host.secret_arn])

  consume    = ["sqs:ReceiveMessage", "sqs:DeleteMessage", "sqs:GetQueueAttributes"]
  through_s3 = { "kms:ViaService" = ["s3.*.amazonaws.com", "s3.*.${data.aws_partition.current.dns_suffix}"] }

  statements = merge(local.inventory_statements, local.inspect_statements, local.bucket_role_statements, local.sinks_statements, local.encryption_statements, {
    # A transaction is authorised as the puts and deletes in it.
    UseLedger = {
      actions   = ["dynamodb:BatchGetItem", "dynamodb:Query", "dynamodb:PutItem", "dynamodb:DeleteItem", "dynamodb:DescribeTable"]
      resources = [aws_dynamodb_table.ledger.arn, "${aws_dynamodb_table.ledger.arn}/index/*"]
    }
    WriteInBulk = {
      actions   = ["dynamodb:BatchWriteItem"]
      resources = [aws_dynamodb_table.ledger.arn]
    }
    ReadConfiguration = {
      actions   = ["s3:GetObject"]
      resources = ["${aws_s3_bucket.configuration.arn}/${aws_s3_object.configuration.key}"]
    }
    # Without this, S3 calls a plan that has expired forbidden, not missing.
    ListPlans = {
      actions   = ["s3:ListBucket"]
      resources = [aws_s3_bucket.configuration.arn]
    }
    ReadPlans = {
      actions   = ["s3:GetObject", "s3:GetObjectVersion"]
      resources = [local.inbox_arn]
    }
    QueueWork = {
      actions   = ["sqs:SendMessage"]
      resources = [aws_sqs_queue.work["sweep"].arn, aws_sqs_queue.work["index"].arn]
    }
    ReadSlackSecret = {
      actions   = ["secretsmanager:GetSecretValue"]
      resources = [aws_secretsmanager_secret.slack.arn]
    }
    ReadHCPToken = {
      actions   = ["secretsmanager:GetSecretValue"]
      resources = var.hcp_terraform[*].secret_arn
    }
    DecryptHCPToken = {
      actions   = ["kms:Decrypt"]
      resources = [for key in var.kms_keys.hcp_terraform : key if var.hcp_terraform != null]
      like      = { "kms:EncryptionContext:SecretARN" = var.hcp_terraform[*].secret_arn }
    }
    ReadCodeHostToken = {
      actions   = ["secretsmanager:GetSecretValue"]
      resources = var.code_host[*].secret_arn
    }
    DecryptCodeHostToken = {
      actions   = ["kms:Decrypt"]
      resources = [for key in var.kms_keys.code_host : key if var.code_host != null]
      like      = { "kms:EncryptionContext:SecretARN" = var.code_host[*].secret_arn }
    }
    ReadTracingTokens = {
      actions   = ["secretsmanager:GetSecretValue"]
      resources = local.tracing_secrets
    }
    DecryptTracingTokens = {
      actions   = ["kms:Decrypt"]
      resources = [for key in var.kms_keys.tracing : key if length(var.tracing) > 0]
      like      = { "kms:EncryptionContext:SecretARN" = local.tracing_secrets }
    }
    StartSlackJobs = {
      actions   = ["lambda:InvokeFunction"]
      resources = [local.jobs_function]
    }

    SignSeals = {
      actions   = ["kms:GetPublicKey", "kms:Sign"]
      resources = [aws_kms_key.seals.arn]
    }
    ListSeals = {
      actions   = ["s3:ListBucketVersions"]
      resources = [aws_s3_bucket.seals.arn]
    }
    PublishSeals = {
      actions   = ["s3:PutObject", "s3:GetObjectVersion"]
      resources = [local.seals_arn]
    }
    PublishReports = {
      actions   = ["s3:PutObject"]
      resources = [local.reports_arn]
    }

    ListStates = {
      actions   = ["s3:ListBucket"]
      resources = local.state_bucket_arns
    }
    ReadStates = {
      actions   = ["s3:GetObject"]
      resources = [for bucket in local.state_bucket_arns : "${bucket}/*"]
    }
    ReadStateVersions = {
      actions   = ["s3:GetObjectVersion"]
      resources = [for bucket in local.state_bucket_arns : "${bucket}/*"]
    }
    DecryptStates = {
      actions   = ["kms:Decrypt"]
      resources = tolist(var.kms_keys.states)
      like      = local.through_s3
    }

    ListTrail = {
      actions   = ["s3:ListBucket"]
      resources = local.trail_bucket_arns
      like      = { "s3:prefix" = ["${local.trail_prefix}AWSLogs/*"] }
    }
    ReadTrail = {
      actions   = ["s3:GetObject"]
      resources = [for bucket in local.trail_bucket_arns : "${bucket}/${local.trail_prefix}AWSLogs/*"]
    }
    DecryptTrail = {
      actions   = ["kms:Decrypt"]
      resources = tolist(var.kms_keys.trail)
      like      = local.through_s3
    }

    LambdaReadsEvents = {
      actions   = local.consume
      resources = [for part in ["ingest", "sweep", "backfill"] : aws_sqs_queue.work[part].arn]
    }
    LambdaReadsStateEvents = {
      actions   = local.consume
      resources = [aws_sqs_queue.work["index"].arn]
    }
    # IAM cannot narrow this action to a stream.
    LambdaListsStreams = {
      actions   = ["dynamodb:ListStreams"]
      resources = ["*"]
    }
    LambdaReadsStream = {
      actions   = ["dynamodb:DescribeStream", "dynamodb:GetRecords", "dynamodb:GetShardIterator"]
      resources = [aws_dynamodb_table.ledger.stream_arn]
    }
    LambdaKeepsFailedAlerts = {
      actions   = ["sqs:SendMessage"]
      resources = [aws_sqs_queue.dead_letters["notify"].arn]
    }
    LambdaKeepsFailedJobs = {
      actions   = ["sqs:SendMessage"]
      resources = [aws_sqs_queue.dead_letters["jobs"].arn]
    }
  })

  # By Sid, the roles of the functions that are granted it.
  holders = { for sid, names in transpose(local.grants) : sid => [for name, function in module.function : function.role_arn if contains(names, name)] }

  # The same grants as a bucket or a key in another account must state them: by Sid, then by resource.
  counterparts = {
    for sid in ["ListStates", "ReadStates", "ReadStateVersions", "DecryptStates", "DecryptStateDataKeys", "ListTrail", "ReadTrail", "DecryptTrail"] : sid => {
      for resource in local.statements[sid].resources : resource => merge(
        {
          Sid       = "Driftledger${sid}"
          Effect    = "Allow"
          Principal = { AWS = concat(local.holders[sid], lookup(local.decrypting_roles, sid, [])) }
          Action    = local.statements[sid].actions
          Resource  = startswith(sid, "Decrypt") ? "*" : resource
        },
        try({ Condition = { StringLike = local.statements[sid].like } }, {}),
      )
    }
  }
}
