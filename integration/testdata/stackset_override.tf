# The one change to the copy of the StackSet. moto has no organisation here, so owner.tf makes one stack of its template.
resource "aws_cloudformation_stack_set_instance" "region" {
  for_each = {}
}
