# What an apply into moto cannot show: alarms, live triggers, the StackSet, other partitions and refusals.
# Runs are few and broad, as each starts the provider afresh.

mock_provider "aws" {
  mock_data "aws_caller_identity" { defaults = { account_id = "111111111111" } }
  mock_data "aws_partition" { defaults = { partition = "aws", dns_suffix = "amazonaws.com" } }
  mock_data "aws_region" { defaults = { region = "eu-west-1" } }

  mock_resource "aws_cloudwatch_event_bus" { defaults = { arn = "arn:aws:events:eu-west-1:111111111111:event-bus/driftledger" } }
  mock_resource "aws_iam_role" { defaults = { arn = "arn:aws:iam::111111111111:role/mock" } }
  mock_resource "aws_kms_key" { defaults = { arn = "arn:aws:kms:eu-west-1:111111111111:key/seals" } }
  mock_resource "aws_lambda_function" { defaults = { arn = "arn:aws:lambda:eu-west-1:111111111111:function:mock" } }
  mock_resource "aws_sqs_queue" { defaults = { arn = "arn:aws:sqs:eu-west-1:111111111111:mock" } }
  mock_resource "aws_dynamodb_table" {
    defaults = {
      arn        = "arn:aws:dynamodb:eu-west-1:111111111111:table/driftledger"
      stream_arn = "arn:aws:dynamodb:eu-west-1:111111111111:table/driftledger/stream/1"
    }
  }
}

override_resource {
  target = aws_s3_bucket.seals
  values = { arn = "arn:aws:s3:::seals" }
}

override_resource {
  target = aws_s3_bucket.configuration
  values = { arn = "arn:aws:s3:::hub" }
}

variables {
  config_file = "examples/single-account/driftledger.yaml"
  artifacts   = "tests/artifacts"
}

run "bad_inputs_are_refused" {
  command = plan

  variables {
    config_file        = "tests/broken.yaml"
    regions            = ["Ireland"]
    accounts           = ["11111111111"]
    organization_id    = "r-ab12"
    trail              = "s3://acme-trail/AWSLogs/"
    state_buckets      = ["s3://acme-states"]
    kms_keys           = { states = ["arn:aws:kms:eu-west-1:111111111111:alias/states"] }
    hcp_terraform      = { secret_arn = "a-token" }
    code_host          = { kind = "github", secret_arn = "a-token" }
    tracing            = { bitbucket = { secret_arn = "a-token" } }
    inventory          = "resource-explorer:*"
    inspection         = { provider_version = "latest", provider_sha256 = "abc" }
    session_roles      = ["terraform-apply"]
    alarm_topics       = ["alarms"]
    seal_lock          = { mode = "forever", days = 0 }
    auditors           = ["*"]
    log_retention_days = 10
    name               = "Drift_Ledger"
  }

  expect_failures = [
    var.config_file, var.regions, var.accounts, var.organization_id, var.trail, var.state_buckets, var.kms_keys,
    var.hcp_terraform, var.code_host, var.tracing, var.inventory, var.inspection, var.session_roles, var.alarm_topics, var.seal_lock, var.auditors, var.log_retention_days, var.name,
  ]
}

run "inputs_past_the_limits_of_aws_are_refused" {
  command = plan

  variables {
    accounts      = [for n in range(231) : format("%012d", n)]
    hcp_terraform = { secret_arn = "arn:aws:secretsmanager:eu-west-1:111111111111:secret:hcp" }
    trail_role    = "read-trail"
    state_roles   = { for n in range(40) : "states-${n}" => "arn:aws:iam::222222222222:role/read-states" }
  }

  expect_failures = [var.accounts, var.hcp_terraform, var.trail_role, var.state_roles]
}

run "least_inputs_in_govcloud_paused_and_unmonitored" {
  command = plan

  variables {
    paused     = true
    monitoring = false
  }

  override_data {
    target = data.aws_partition.current
    values = { partition = "aws-us-gov", dns_suffix = "amazonaws.com" }
  }

  override_data {
    target = data.aws_region.current
    values = { region = "us-gov-east-1" }
  }

  assert {
    condition     = output.hub.regions == toset(["us-gov-east-1", "us-gov-west-1"])
    error_message = "The regions must be the hub's and those of the partition's global services."
  }

  assert {
    condition     = join(",", local.accounts) == "111111111111" && keys(aws_cloudwatch_event_rule.hub) == ["changes", "sessions"]
    error_message = "With no inputs, the hub must expect only its own account, and no state events."
  }

  assert {
    condition = !anytrue(concat(
      [for mapping in aws_lambda_event_source_mapping.queue : mapping.enabled],
      [aws_lambda_event_source_mapping.stream.enabled],
      [for schedule in aws_scheduler_schedule.job : schedule.state == "ENABLED"],
    ))
    error_message = "Nothing may start a function while paused."
  }

  assert {
    condition     = length(aws_lambda_function_url.interact) == 0 && !can(jsondecode(output.slack_manifest).settings.interactivity)
    error_message = "GovCloud has no function URLs."
  }

  assert {
    condition     = !contains(concat(keys(module.function), keys(aws_sqs_queue.dead_letters)), "inspect") && output.hub.inspector == null
    error_message = "Unless asked for, there must be no inspect function, and no read role."
  }

  assert {
    condition     = length(aws_cloudwatch_metric_alarm.hub) + length(aws_cloudwatch_dashboard.hub) == 0
    error_message = "There must be no alarm or dashboard without monitoring."
  }

  assert {
    condition     = length(aws_iam_role.auditor) == 0 && aws_s3_bucket_object_lock_configuration.seals.rule[0].default_retention[0].mode == "GOVERNANCE"
    error_message = "Unless asked for, there must be no auditor role, and no lock that cannot be lifted."
  }
}

run "hub_of_an_organization" {
  variables {
    organization_id = "o-a1b2c3d4e5"
    seal_lock       = { mode = "COMPLIANCE", days = 400 }
    auditors        = ["arn:aws:iam::444444444444:role/audit"]
    regions         = ["eu-central-1"]
    trail           = "s3://acme-trail/org"
    state_buckets   = ["acme-states"]
    session_roles   = ["arn:aws:iam::*:role/ci/*", "arn:aws:iam::111111111111:role/apply", "arn:aws:iam::111111111111:role/deploy/*"]
    alarm_topics    = ["arn:aws:sns:eu-west-1:111111111111:pager"]
    hcp_terraform   = { secret_arn = "arn:aws:secretsmanager:eu-west-1:111111111111:secret:hcp-AbCdEf" }
    code_host       = { kind = "github", secret_arn = "arn:aws:secretsmanager:eu-west-1:111111111111:secret:github-AbCdEf" }
    tracing = {
      github = { secret_arn = "arn:aws:secretsmanager:eu-west-1:111111111111:secret:github-read-AbCdEf" }
      gitlab = { secret_arn = "arn:aws:secretsmanager:eu-west-1:111111111111:secret:gitlab-read-AbCdEf", api_url = "https://gitlab.example.com/api/v4" }
    }
    kms_keys = {
      states        = ["arn:aws:kms:eu-west-1:222222222222:key/1"]
      trail         = ["arn:aws:kms:eu-west-1:333333333333:key/2"]
      hcp_terraform = ["arn:aws:kms:eu-west-1:111111111111:key/3"]
      code_host     = ["arn:aws:kms:eu-west-1:111111111111:key/4"]
    }
    state_encryption = {
      passphrase_secrets = ["arn:aws:secretsmanager:eu-west-1:111111111111:secret:tofu-AbCdEf"]
      secret_keys        = ["arn:aws:kms:eu-west-1:111111111111:key/tofu-secret"]
      kms_keys           = ["arn:aws:kms:eu-west-1:222222222222:key/tofu-state"]
    }
  }

  assert {
    condition = length(output.key_policy_statements["arn:aws:kms:eu-west-1:222222222222:key/tofu-state"]) == 1 && alltrue([
      for arn in [":secret:tofu-", ":key/tofu-secret", ":key/tofu-state"] :
      [for name, function in module.function : name if strcontains(function.policy, arn)] == ["index", "jobs"]
    ])
    error_message = "Just the functions that read states may use what decrypts them."
  }

  assert {
    condition = jsondecode(aws_cloudwatch_event_rule.hub["sessions"].event_pattern).detail.requestParameters.roleArn == [
      "arn:aws:iam::111111111111:role/apply", { prefix = "arn:aws:iam::111111111111:role/deploy/" }, { wildcard = "arn:aws:iam::*:role/ci/*" },
    ]
    error_message = "session_roles must narrow the sessions, with a wildcard only if no simpler match will do."
  }

  assert {
    condition = (
      [for s in jsondecode(module.function["notify"].policy).Statement : s.Resource if contains(s.Action, "dynamodb:ListStreams")] == [["*"]] &&
      anytrue([for s in jsondecode(module.function["index"].policy).Statement : contains(s.Resource, "arn:aws:s3:::hub") if contains(s.Action, "s3:ListBucket")]) &&
      [for name, function in module.function : name if strcontains(function.policy, ":key/3")] == ["index", "jobs"]
    )
    error_message = "AWS needs ListStreams on every resource, ListBucket to say that a plan is missing, and Decrypt on the key of a secret."
  }

  assert {
    condition     = [for s in jsondecode(aws_cloudwatch_event_bus_policy.hub.policy).Statement : s.Condition.StringEquals["aws:PrincipalOrgID"]] == ["o-a1b2c3d4e5"]
    error_message = "The bus must admit the organisation, and nobody else."
  }

  assert {
    condition     = alltrue([for kind in ["changes", "sessions"] : aws_cloudwatch_event_rule.hub[kind].state == "ENABLED_WITH_ALL_CLOUDTRAIL_MANAGEMENT_EVENTS"])
    error_message = "The hub's rules must see records that are marked read-only."
  }

  assert {
    condition = (
      toset(jsondecode(aws_cloudwatch_event_rule.hub["changes"].event_pattern).detail["$or"][1].eventName[*].prefix) ==
      toset(regexall("[A-Z][a-z]+", regex("configuringVerbs =([^}]+)", file("../internal/catalog/class.go"))[0]))
    )
    error_message = "The rule must pass just the verbs that the catalog takes for changes even when marked read-only."
  }

  assert {
    condition = alltrue([for queue in aws_sqs_queue.dead_letters : anytrue([
      for alarm in aws_cloudwatch_metric_alarm.hub : lookup(alarm.dimensions, "QueueName", "") == queue.name && alarm.threshold == 0 && alarm.alarm_actions == toset(var.alarm_topics)
    ])])
    error_message = "One dead letter on any queue must reach the alarm topics."
  }

  assert {
    condition     = alltrue([for name in ["alerts-unsent", "sweep-behind"] : aws_cloudwatch_metric_alarm.hub[name].treat_missing_data == "breaching"])
    error_message = "Jobs that fall silent must raise an alarm."
  }

  assert {
    condition     = alltrue([for alarm in aws_cloudwatch_metric_alarm.hub : strcontains(file("../internal/adapter/aws/metrics/metrics.go"), "\"${alarm.metric_name}\"") if alarm.namespace == "driftledger"])
    error_message = "An alarm watches a metric that the functions do not publish."
  }

  assert {
    condition     = strcontains(file("../internal/lambda/notifyfn/notifyfn_test.go"), "`${one(aws_lambda_event_source_mapping.stream.filter_criteria[0].filter).pattern}`")
    error_message = "The stream's filter must be the one that the notify function is tested with."
  }

  assert {
    condition = alltrue([
      for mapping in concat(values(aws_lambda_event_source_mapping.queue), [aws_lambda_event_source_mapping.stream]) :
      mapping.enabled && contains(mapping.function_response_types, "ReportBatchItemFailures")
    ])
    error_message = "Every trigger must be on, and must heed partial failures: otherwise Lambda deletes the failed messages."
  }

  assert {
    condition     = aws_dynamodb_table.ledger.deletion_protection_enabled && aws_dynamodb_table.ledger.point_in_time_recovery[0].enabled
    error_message = "The ledger must be protected by default."
  }

  assert {
    condition = alltrue(flatten([for function in module.function : [
      for s in jsondecode(function.policy).Statement : [
        for action in s.Action : action == "dynamodb:ListStreams" || !contains(s.Resource, "*") && (
          can(regex("^(s3:(Get|List)[A-Za-z]+|kms:Decrypt|secretsmanager:GetSecretValue|logs:(CreateLogStream|PutLogEvents))$", action)) ||
          alltrue([for arn in s.Resource : can(regex("^arn:aws:(sqs:.*:mock$|lambda:.*:function:driftledger-(jobs:slack|notify)$|dynamodb:.*:table/driftledger(/|$)|kms:.*:key/seals$|s3:::seals/seals/|s3:::hub/reports/)", arn))])
        )
      ]
    ]]))
    error_message = "A function may write to something that is not the hub's."
  }

  assert {
    condition = (
      [for name, function in module.function : name if strcontains(function.policy, "acme-states")] == ["index", "jobs"] &&
      [for name, function in module.function : name if strcontains(function.policy, aws_secretsmanager_secret.slack.arn)] == ["interact", "jobs", "notify"]
    )
    error_message = "Only index and jobs may read states, and only interact, jobs and notify Slack's secret."
  }

  assert {
    condition = (
      aws_lambda_function_url.interact[0].function_name == "driftledger-interact" &&
      jsondecode(module.function["interact"].policy).Statement[*].Sid == ["LambdaWritesLogs", "ReadConfiguration", "ReadSlackSecret", "StartSlackJobs", "UseLedger"] &&
      endswith(one(jsondecode(module.function["interact"].policy).Statement[3].Resource), ":function:driftledger-jobs:${aws_lambda_alias.slack.name}")
    )
    error_message = "The public function may reach only the ledger, the configuration, Slack's secret and one alias of the jobs function."
  }

  assert {
    condition     = [for name, function in module.function : name if strcontains(function.policy, var.code_host.secret_arn)] == ["jobs"]
    error_message = "Only jobs may read the code host's token."
  }

  assert {
    condition = alltrue([
      for host in var.tracing : join(",", [for name, function in module.function : name if strcontains(function.policy, host.secret_arn)]) == "jobs"
    ])
    error_message = "Only jobs may read the tokens for tracing."
  }

  assert {
    condition = (
      aws_scheduler_schedule.job["trace"].state == "ENABLED" &&
      jsondecode(module.function["jobs"].environment.DRIFTLEDGER_TRACING).gitlab.api_url == var.tracing.gitlab.api_url
    )
    error_message = "A token for tracing must start the job, and tell it of the host."
  }

  assert {
    condition = (
      jsondecode(output.slack_manifest).settings.interactivity.request_url == output.slack_url &&
      jsondecode(output.slack_manifest).features.slash_commands[*].url == [output.slack_url] &&
      length(setsubtract(["chat:write", "commands", "users:read", "users:read.email"], jsondecode(output.slack_manifest).oauth_config.scopes.bot)) == 0
    )
    error_message = "The manifest must point Slack at the URL, and ask for the scopes that the functions use."
  }

  assert {
    condition = (
      module.function["ingest"].environment.DRIFTLEDGER_TRAIL == "s3://acme-trail/org/" &&
      output.bucket_policy_statements["acme-trail"][*].Resource == ["arn:aws:s3:::acme-trail", "arn:aws:s3:::acme-trail/org/AWSLogs/*"] &&
      output.key_policy_statements["arn:aws:kms:eu-west-1:333333333333:key/2"][*].Sid == ["DriftledgerDecryptTrail"]
    )
    error_message = "The trail's bucket and key must be told just what to allow."
  }

  assert {
    condition = (
      aws_kms_key.seals.customer_master_key_spec == "ECC_NIST_P256" && aws_kms_alias.seals.name == "alias/driftledger-seals" &&
      jsondecode(aws_s3_object.manifest.content).signing_key == aws_kms_key.seals.arn &&
      aws_scheduler_schedule.job["seal"].schedule_expression == "cron(0 * * * ? *)" && aws_scheduler_schedule.job["seal"].state == "ENABLED" &&
      aws_scheduler_schedule.job["seal-backlog"].schedule_expression == "cron(15,30,45 * * * ? *)" &&
      [for name, function in module.function : name if can(regex("kms:Sign|s3:PutObject", function.policy))] == ["jobs"]
    )
    error_message = "The jobs, and no other function, must seal each hour with a P-256 key."
  }

  assert {
    condition = (
      output.seal_bucket == "driftledger-seals-111111111111-eu-west-1" && aws_s3_bucket.seals.object_lock_enabled && !aws_s3_bucket.seals.force_destroy &&
      [for r in aws_s3_bucket_object_lock_configuration.seals.rule[0].default_retention : "${r.mode} ${r.days}"] == ["COMPLIANCE 400"] &&
      aws_s3_bucket_public_access_block.hub["seals"].block_public_policy && aws_s3_bucket_public_access_block.hub["seals"].restrict_public_buckets &&
      [for s in jsondecode(aws_s3_bucket_policy.hub["seals"].policy).Statement : s.Effect if s.Condition.Bool["aws:SecureTransport"] == "false"] == ["Deny"]
    )
    error_message = "The seals' bucket must be locked as asked, private, and refuse plain HTTP."
  }

  assert {
    condition = (
      jsondecode(aws_iam_role.auditor[0].assume_role_policy).Statement[*].Principal.AWS == [["arn:aws:iam::444444444444:role/audit"]] &&
      alltrue([for action in flatten(jsondecode(aws_iam_role_policy.auditor[0].policy).Statement[*].Action) : can(regex(":(Get|BatchGet|List|Query|Describe)", action))]) &&
      alltrue([for arn in flatten(jsondecode(aws_iam_role_policy.auditor[0].policy).Statement[*].Resource) : can(regex("table/driftledger|/driftledger.yaml$|key/seals$|:::seals", arn))])
    )
    error_message = "Only those listed may be auditors, and they may only read the ledger, the configuration, the seals and the public key."
  }

  assert {
    condition     = [for action in flatten(jsondecode(output.export_policy).Statement[*].Action) : action if !can(regex(":(Get|BatchGet|Query|Describe)", action))] == ["kms:Sign"]
    error_message = "An exporter must be able to sign, and to write nothing."
  }

  assert {
    condition     = contains(keys(aws_scheduler_schedule.job), "trace") == (length(var.tracing) > 0)
    error_message = "With no token, nothing is traced."
  }

  assert {
    condition     = !contains(keys(aws_scheduler_schedule.job), "coverage") && !can(regex("\"(resource-explorer-2|config|tag):", module.function["jobs"].policy))
    error_message = "With no inventory, there must be no coverage job, and no grant for one."
  }

  assert {
    condition = (
      aws_scheduler_schedule.job["report"].state == "ENABLED" &&
      flatten([for s in jsondecode(module.function["jobs"].policy).Statement : s.Resource if contains(s.Action, "s3:PutObject")]) == ["arn:aws:s3:::hub/reports/*", "arn:aws:s3:::seals/seals/*"]
    )
    error_message = "The jobs must write reports, and nothing else in the hub's bucket."
  }
}

run "under_control_tower" {
  variables {
    global_regions = false
    trail          = "s3://aws-controltower-logs-222222222222-eu-west-1/o-a1b2c3d4e5/"
    trail_role     = "arn:aws:iam::222222222222:role/read-trail"
    state_buckets  = ["acme-states", "locked-states"]
    state_roles    = { locked-states = "arn:aws:iam::333333333333:role/read-states" }
    kms_keys       = { trail = ["arn:aws:kms:eu-west-1:444444444444:key/2"] }
  }

  assert {
    condition     = output.hub.regions == toset(["eu-west-1"]) && module.function["ingest"].environment.DRIFTLEDGER_REGIONS == "eu-west-1"
    error_message = "Without the global services' regions, only the hub's must be watched."
  }

  assert {
    condition = (
      [for name, function in module.function : name if strcontains(function.policy, var.trail_role)] == ["ingest", "jobs"] &&
      [for name, function in module.function : name if strcontains(function.policy, "role/read-states")] == ["index", "jobs"] &&
      !anytrue([for function in module.function : can(regex(":::(aws-controltower|locked-states)", function.policy))]) &&
      keys(output.bucket_policy_statements) == ["acme-states"]
    )
    error_message = "A bucket that has a role must be read through it, by the same functions, and need no change of policy."
  }

  assert {
    condition = (
      flatten(jsondecode(output.bucket_roles[var.trail_role].policy).Statement[*].Resource) == [
        "arn:aws:kms:eu-west-1:444444444444:key/2", "arn:aws:s3:::aws-controltower-logs-222222222222-eu-west-1",
        "arn:aws:s3:::aws-controltower-logs-222222222222-eu-west-1/o-a1b2c3d4e5/AWSLogs/*",
      ] &&
      contains(output.key_policy_statements["arn:aws:kms:eu-west-1:444444444444:key/2"][0].Principal.AWS, var.trail_role) &&
      jsondecode(output.bucket_roles[var.state_roles.locked-states].policy).Statement[*].Sid == ["ListStates", "ReadStateVersions", "ReadStates"] &&
      length(jsondecode(output.bucket_roles[var.state_roles.locked-states].trust_policy).Statement[0].Condition.ArnEquals["aws:PrincipalArn"]) > 0
    )
    error_message = "Each role must be allowed just its bucket and key, and that of states must trust only the functions."
  }
}

run "inventory_from_a_view" {
  variables {
    inventory = "resource-explorer:arn:aws:resource-explorer-2:eu-west-1:111111111111:view/all/1a2b"
  }

  assert {
    condition     = aws_scheduler_schedule.job["coverage"].state == "ENABLED" && module.function["jobs"].environment.DRIFTLEDGER_INVENTORY == var.inventory
    error_message = "With an inventory, the jobs must measure coverage from it."
  }

  assert {
    condition = (
      [for s in jsondecode(module.function["jobs"].policy).Statement : s.Sid if can(regex("^(resource-explorer-2|config|tag):", s.Action[0]))] == ["FindExplorerIndex", "SearchExplorer"] &&
      [for s in jsondecode(module.function["jobs"].policy).Statement : s.Resource if s.Sid == "SearchExplorer"] == [["arn:aws:resource-explorer-2:eu-west-1:111111111111:view/all/1a2b"]]
    )
    error_message = "The jobs may search that view, and no other view or source."
  }
}

run "inventory_from_an_aggregator" {
  variables {
    inventory = "config:organization"
  }

  assert {
    condition = [
      for action in flatten([for function in module.function : jsondecode(function.policy).Statement[*].Action]) : action if can(regex("^(resource-explorer-2|config|tag):", action))
    ] == ["config:SelectAggregateResourceConfig"]
    error_message = "One function may query an aggregator, and none another source."
  }
}

run "inspection" {
  variables {
    regions       = ["eu-central-1"]
    state_buckets = ["acme-states"]
    inspection    = { provider_version = "6.46.0", provider_sha256 = sha256("a provider"), resources_per_hour = 600 }
  }

  assert {
    condition = (
      [for name, function in module.function : name if can(regex("sts:AssumeRole|/providers/", function.policy))] == ["inspect"] &&
      [for s in jsondecode(module.function["inspect"].policy).Statement : s.Resource if contains(s.Action, "sts:AssumeRole")] == [["arn:aws:iam::*:role/driftledger-forward-read"]] &&
      !strcontains(module.function["inspect"].policy, aws_secretsmanager_secret.slack.arn)
    )
    error_message = "Only inspect may fetch the provider and assume a role, and only the read role."
  }

  assert {
    condition = (
      aws_lambda_event_source_mapping.findings[0].enabled && aws_lambda_event_source_mapping.queue["inspect"].enabled &&
      aws_scheduler_schedule.rounds[0].schedule_expression == "rate(5 minutes)" && module.function["inspect"].environment.DRIFTLEDGER_STATE_READS == "50"
    )
    error_message = "The stream, the queue and the schedule must start the function, which must keep to the rate."
  }

  assert {
    condition     = length(setsubtract(["inspect-dlq", "inspect-behind", "inspect-errors"], keys(aws_cloudwatch_metric_alarm.hub))) == 0 && jsondecode(aws_s3_object.manifest.content).inspection
    error_message = "The alarms and doctor must know of the function."
  }
}

run "forwarder" {
  module {
    source = "./modules/forwarder"
  }

  variables {
    hub              = run.inspection.hub
    alarm_topic_name = "pager"
  }

  assert {
    condition = alltrue([
      for region in ["eu-central-1", "eu-west-1", "us-east-1", "us-west-2"] :
      [for rule in aws_cloudwatch_event_rule.forward : rule.name if rule.region == region] == ["driftledger-forward", "driftledger-forward-sessions", "driftledger-forward-states"] &&
      aws_cloudwatch_metric_alarm.dead_letters[region].alarm_actions == toset(["arn:aws:sns:${region}:111111111111:pager"])
    ])
    error_message = "Every region, the global services' too, must have each rule and an alarm."
  }

  assert {
    condition     = alltrue([for target in aws_cloudwatch_event_target.hub : target.arn == var.hub.bus_arn && length(target.dead_letter_config) == 1])
    error_message = "Every rule must send to the hub, and keep what it cannot."
  }

  assert {
    condition = (
      jsondecode(one(values(aws_iam_role.read)).assume_role_policy).Statement[*].Condition.ArnEquals["aws:PrincipalArn"] == ["arn:aws:iam::111111111111:role/driftledger-inspect"] &&
      aws_iam_role_policy_attachment.read["driftledger-forward-read"].policy_arn == "arn:aws:iam::aws:policy/SecurityAudit"
    )
    error_message = "There must be one read role, built on SecurityAudit, that trusts only the inspect function."
  }

  assert {
    condition = (
      alltrue(flatten([for s in jsondecode(one(values(aws_iam_role_policy.read)).policy).Statement : [
        for action in s.Action : can(regex(":(Get|List|Describe|View|Validate)[A-Za-z]+$", action))
      ] if s.Effect == "Allow"])) &&
      length(setsubtract(
        ["secretsmanager:GetSecretValue", "ssm:GetParameter", "kms:Decrypt", "s3:GetObject", "dynamodb:GetItem", "dynamodb:Scan"],
        flatten([for s in jsondecode(one(values(aws_iam_role_policy.read)).policy).Statement : s.Action if s.Effect == "Deny"]),
      )) == 0
    )
    error_message = "The read role may only read, and must be denied secrets, decryption and data."
  }
}

run "stackset" {
  module {
    source = "./modules/stackset"
  }

  variables {
    hub                  = run.inspection.hub
    organizational_units = ["r-ab12"]
  }

  assert {
    condition     = keys(aws_cloudformation_stack_set_instance.region) == ["eu-central-1", "eu-west-1", "us-east-1", "us-west-2"] && aws_cloudformation_stack_set.forward.auto_deployment[0].enabled
    error_message = "The stack must reach every region, and new accounts."
  }

  assert {
    condition     = aws_cloudformation_stack_set.forward.timeouts.update == "3h"
    error_message = "An update must be given as long to reach every account as the first apply."
  }

  assert {
    condition = (
      [for r in jsondecode(output.template).Resources : [r.Properties.EventPattern, r.Properties.State] if r.Type == "AWS::Events::Rule"] ==
      [for rule in module.rules.rules : [rule.pattern, rule.state]]
    )
    error_message = "The template must hold the shared rules as they are."
  }

  assert {
    condition     = jsondecode(output.template).Resources.Role.Properties.RoleName["Fn::Sub"] == "driftledger-forward-$${AWS::Region}"
    error_message = "Two regions of one account must not make the same role."
  }

  assert {
    condition     = jsondecode(output.template).Conditions[jsondecode(output.template).Resources.ReadRole.Condition]["Fn::Equals"][1] == "eu-west-1"
    error_message = "Only the stack in the hub's region may make the read role."
  }
}
