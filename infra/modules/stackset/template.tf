# modules/forwarder, for one region, as CloudFormation: change the two together.

locals {
  rules = { for kind, rule in module.rules.rules : "${title(kind)}Rule" => rule }

  dead_letters_arn = { "Fn::GetAtt" = ["DeadLetters", "Arn"] }

  delivery = {
    Role = {
      Type = "AWS::IAM::Role"
      Properties = {
        # Role names are global, and an account gets this stack once for each region.
        RoleName    = { "Fn::Sub" = "${local.name}-$${AWS::Region}" }
        Description = "Lets EventBridge forward events to driftledger"
        AssumeRolePolicyDocument = {
          Version = "2012-10-17"
          Statement = [{
            Effect    = "Allow"
            Action    = "sts:AssumeRole"
            Principal = { Service = "events.amazonaws.com" }
            Condition = { StringEquals = { "aws:SourceAccount" = { Ref = "AWS::AccountId" } } }
          }]
        }
        Policies = [{
          PolicyName = local.name
          PolicyDocument = {
            Version   = "2012-10-17"
            Statement = [{ Effect = "Allow", Action = "events:PutEvents", Resource = var.hub.bus_arn }]
          }
        }]
      }
    }

    DeadLetters = {
      Type = "AWS::SQS::Queue"
      Properties = {
        QueueName              = "${local.name}-dlq"
        MessageRetentionPeriod = 14 * 24 * 60 * 60
        SqsManagedSseEnabled   = true
      }
    }

    DeadLettersPolicy = {
      Type = "AWS::SQS::QueuePolicy"
      Properties = {
        Queues = [{ Ref = "DeadLetters" }]
        PolicyDocument = {
          Version = "2012-10-17"
          Statement = [{
            Sid       = "Rules"
            Effect    = "Allow"
            Principal = { Service = "events.amazonaws.com" }
            Action    = "sqs:SendMessage"
            Resource  = local.dead_letters_arn
            Condition = { ArnEquals = { "aws:SourceArn" = [for id in keys(local.rules) : { "Fn::GetAtt" = [id, "Arn"] }] } }
          }]
        }
      }
    }
  }

  forwarding = {
    for id, rule in local.rules : id => {
      Type = "AWS::Events::Rule"
      Properties = {
        Name        = "${var.hub.name}-${rule.suffix}"
        Description = rule.description
        State       = rule.state
        # As text, so that CloudFormation passes the pattern's booleans on as they are.
        EventPattern = rule.pattern
        Targets = [{
          Id               = "hub"
          Arn              = var.hub.bus_arn
          RoleArn          = { "Fn::GetAtt" = ["Role", "Arn"] }
          DeadLetterConfig = { Arn = local.dead_letters_arn }
        }]
      }
    }
  }

  alarm = {
    Type = "AWS::CloudWatch::Alarm"
    Properties = {
      AlarmName          = "${local.name}-dlq"
      AlarmDescription   = "Events could not reach driftledger's hub. Check that its bus admits this account."
      Namespace          = "AWS/SQS"
      MetricName         = "ApproximateNumberOfMessagesVisible"
      Dimensions         = [{ Name = "QueueName", Value = { "Fn::GetAtt" = ["DeadLetters", "QueueName"] } }]
      Statistic          = "Maximum"
      Period             = 300
      EvaluationPeriods  = 1
      ComparisonOperator = "GreaterThanThreshold"
      Threshold          = 0
      TreatMissingData   = "notBreaching"
      AlarmActions       = [for topic in var.alarm_topic_name[*] : { "Fn::Sub" = "arn:$${AWS::Partition}:sns:$${AWS::Region}:$${AWS::AccountId}:${topic}" }]
    }
  }

  # An account has one read role, so only its stack in the hub's region makes it.
  reading = {
    for role in module.rules.read_roles : "ReadRole" => {
      Type      = "AWS::IAM::Role"
      Condition = "InHubRegion"
      Properties = {
        RoleName                 = role.name
        Description              = role.description
        AssumeRolePolicyDocument = role.trust
        ManagedPolicyArns        = [role.managed_policy]
        Policies                 = [{ PolicyName = role.name, PolicyDocument = role.policy }]
      }
    } if var.read_role
  }

  conditions = { InHubRegion = { "Fn::Equals" = [{ Ref = "AWS::Region" }, split(":", var.hub.bus_arn)[3]] } }

  template = merge(
    {
      AWSTemplateFormatVersion = "2010-09-09"
      Description              = "Forwards CloudTrail's events to driftledger"
      Resources                = merge(local.delivery, local.forwarding, local.reading, var.monitoring ? { DeadLettersAlarm = local.alarm } : {})
    },
    { for role in local.reading : "Conditions" => local.conditions },
  )
}
