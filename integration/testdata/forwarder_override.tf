# The one change to the copy of the forwarder. moto starts without AWS's managed policies.
resource "aws_iam_role_policy_attachment" "read" {
  for_each = {}
}
