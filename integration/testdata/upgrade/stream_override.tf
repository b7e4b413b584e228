# A change to the copy of each hub. moto invokes the function of a stream's mapping even when that is disabled, and fails the write.
resource "aws_lambda_event_source_mapping" "stream" {
  count = 0
}
