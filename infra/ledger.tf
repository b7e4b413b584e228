locals {
  # The indexes of internal/store/dynamo, which refuses a table that lacks one.
  indexes = toset(["time", "actor", "owner", "state", "recording", "pending"])
}

resource "aws_dynamodb_table" "ledger" {
  name                        = var.name
  billing_mode                = "PAY_PER_REQUEST"
  hash_key                    = "pk"
  range_key                   = "sk"
  stream_enabled              = true
  stream_view_type            = "NEW_IMAGE"
  deletion_protection_enabled = var.deletion_protection

  dynamic "attribute" {
    for_each = concat(["pk", "sk"], [for index in local.indexes : "${index}_pk"], [for index in local.indexes : "${index}_sk"])

    content {
      name = attribute.value
      type = "S"
    }
  }

  dynamic "global_secondary_index" {
    for_each = local.indexes
    iterator = index

    content {
      name            = "by_${index.value}"
      projection_type = "KEYS_ONLY"

      key_schema {
        attribute_name = "${index.value}_pk"
        key_type       = "HASH"
      }

      key_schema {
        attribute_name = "${index.value}_sk"
        key_type       = "RANGE"
      }
    }
  }

  point_in_time_recovery {
    enabled = true
  }

  server_side_encryption {
    enabled = true
  }
}

# Retries are few, because a failing record holds up its shard, and the alerts job sends whatever is left.
resource "aws_lambda_event_source_mapping" "stream" {
  enabled                        = !var.paused
  event_source_arn               = aws_dynamodb_table.ledger.stream_arn
  function_name                  = module.function["notify"].arn
  starting_position              = "TRIM_HORIZON"
  batch_size                     = 25
  maximum_retry_attempts         = 5
  bisect_batch_on_function_error = true
  function_response_types        = ["ReportBatchItemFailures"]

  filter_criteria {
    filter {
      # The records that dynamo.UnsentAlert accepts.
      pattern = jsonencode({ dynamodb = { NewImage = { queue = { S = ["alert"] } } } })
    }
  }

  destination_config {
    on_failure {
      destination_arn = aws_sqs_queue.dead_letters["notify"].arn
    }
  }
}
