locals {
  services = {
    cart   = { memory = 256 }
    search = { memory = 256 }
  }
}

resource "aws_lambda_function" "service" {
  for_each      = local.services
  function_name = each.key
  role          = "arn:aws:iam::111111111111:role/shop"
  package_type  = "Image"
  image_uri     = "registry.example.com/${each.key}:1"
  memory_size   = each.value.memory
}
