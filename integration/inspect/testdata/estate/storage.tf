resource "aws_s3_bucket" "apart" {
  provider = aws.untagged
  for_each = toset(["kept", "edited"])
  bucket   = "ferries-${each.key}"
}

resource "aws_s3_bucket_versioning" "apart" {
  for_each = aws_s3_bucket.apart
  bucket   = each.value.id
  versioning_configuration {
    status = "Enabled"
  }
}

resource "aws_s3_bucket_public_access_block" "apart" {
  for_each            = aws_s3_bucket.apart
  bucket              = each.value.id
  block_public_acls   = true
  block_public_policy = true
}

resource "aws_s3_bucket_cors_configuration" "apart" {
  for_each = aws_s3_bucket.apart
  bucket   = each.value.id
  cors_rule {
    allowed_methods = ["GET"]
    allowed_origins = ["https://example.com"]
  }
}

resource "aws_s3_bucket_server_side_encryption_configuration" "apart" {
  for_each = aws_s3_bucket.apart
  bucket   = each.value.id
  rule {
    apply_server_side_encryption_by_default {
      sse_algorithm = "aws:kms"
    }
  }
}

resource "aws_s3_bucket_website_configuration" "apart" {
  for_each = aws_s3_bucket.apart
  bucket   = each.value.id
  index_document {
    suffix = "index.html"
  }
}

resource "aws_s3_bucket_policy" "apart" {
  for_each = aws_s3_bucket.apart
  bucket   = each.value.id
  policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Principal = "*", Action = "s3:*", Resource = [each.value.arn, "${each.value.arn}/*"] }]
  })
}

resource "aws_s3_bucket" "alone" {
  provider = aws.untagged
  bucket   = "ferries-alone"
}

resource "aws_dynamodb_table" "bookings" {
  for_each       = toset(["raised", "remade"])
  name           = each.key
  hash_key       = "id"
  read_capacity  = 5
  write_capacity = 5
  attribute {
    name = "id"
    type = "S"
  }
  lifecycle {
    ignore_changes = [read_capacity]
  }
}

resource "aws_ebs_volume" "scratch" {
  availability_zone = "us-east-1a"
  size              = 8
  type              = "gp2"
}

resource "aws_ecr_repository" "app" {
  for_each = toset(["scanned", "remade"])
  name     = each.key
  image_scanning_configuration {
    scan_on_push = true
  }
  encryption_configuration {
    encryption_type = "AES256"
  }
}

resource "aws_ecr_lifecycle_policy" "app" {
  repository = aws_ecr_repository.app["scanned"].name
  policy = jsonencode({
    rules = [{
      rulePriority = 1
      selection    = { tagStatus = "any", countType = "imageCountMoreThan", countNumber = 50 }
      action       = { type = "expire" }
    }]
  })
}

resource "aws_db_parameter_group" "bookings" {
  name   = "bookings"
  family = "postgres16"
}

resource "aws_db_subnet_group" "bookings" {
  name        = "bookings"
  description = "Bookings"
  subnet_ids  = [for subnet in aws_subnet.zone : subnet.id]
}

resource "aws_glue_catalog_database" "sailings" {
  name        = "sailings"
  description = "Sailings"
  lifecycle {
    ignore_changes = all
  }
}

resource "aws_backup_vault" "nightly" {
  provider = aws.untagged
  name     = "nightly"
}
