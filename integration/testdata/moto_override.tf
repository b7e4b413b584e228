# The one change to the copy of the hub. moto reads a bucket's policy without its conditions, so the
# refusal of plain HTTP would refuse every call.
resource "aws_s3_bucket_policy" "hub" {
  for_each = {}
}
