resource "aws_cloudwatch_log_group" "acked" {
  name              = "acked"
  retention_in_days = 30
}
resource "aws_cloudwatch_log_group" "excepted" {
  name              = "excepted"
  retention_in_days = 30
}
resource "aws_cloudwatch_log_group" "closed" {
  name              = "closed"
  retention_in_days = 30
}
resource "aws_cloudwatch_log_group" "planned" {
  name              = "planned"
  retention_in_days = 30
}
resource "aws_cloudwatch_log_group" "drifted" {
  name              = "drifted"
  retention_in_days = 30
}
resource "aws_cloudwatch_log_group" "foreign" {
  name              = "foreign"
  retention_in_days = 30
}
resource "aws_cloudwatch_log_group" "cards" {
  name              = "cards"
  retention_in_days = 30
}
resource "aws_cloudwatch_log_group" "tuned" {
  name              = "tuned"
  retention_in_days = 30
}
