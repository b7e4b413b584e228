# Stops a Terraform plan that would overwrite drift, and says why in one note on the merge request.
# On the default branch, it also gives the hub the plan and the code. Extend .driftledger once for each state.
#
#   STATE         The state's name. TF_WORKSPACE selects one of its workspaces.
#   PLAN          The file that `terraform show -json` wrote, relative to the repository's root.
#   LEDGER        The ledger's DynamoDB table.
#   INBOX         Optional. The module's plan_inbox output.
#   CODE          Optional. An s3:// prefix for this state's code alone.
#   GITLAB_TOKEN  Optional. A token with the api scope, for the note: a job's own token cannot write one.
#
# The image needs bash, driftledger, aws, git, glab, jq and tar.
.driftledger:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  script:
    - cd "$CI_PROJECT_DIR"
    - |
      # Give the hub the default branch's code and plan.
      if [ "${CI_COMMIT_BRANCH:-}" = "$CI_DEFAULT_BRANCH" ]; then
        answer=$(driftledger gate --table "$LEDGER" --name "$STATE" --format json "$PLAN") || [ $? = 2 ]
        if [ -n "${CODE:-}" ]; then
          # Only committed code, and the code of the modules that init fetched.
          copy=$(mktemp -d)
          {
            git ls-files -z --recurse-submodules '*.tf' '*.tf.json' '*.tofu' '*.tofu.json' '*.tfvars' '*.tfvars.json'
            find . -type f -path '*/.terraform/modules/*' \
              \( -name '*.tf' -o -name '*.tf.json' -o -name '*.tofu' -o -name '*.tofu.json' -o -name modules.json \) -print0
          } | tar -ch --null -T - -f - | tar -xf - -C "$copy"
          aws s3 sync "$copy" "$CODE" --delete --exclude '*' --include '*.tf' --include '*.tf.json' \
            --include '*.tofu' --include '*.tofu.json' --include '*.tfvars' --include '*.tfvars.json' --include '*modules.json'
          rm -r "$copy"
        fi
        # The hub refuses the plan of a state that it has yet to index.
        state=$(printf '%s' "$answer" | jq -r 'select(.new_state | not) | .state')
        if [ -n "${INBOX:-}" ] && [ -n "$state" ]; then
          aws s3 cp "$PLAN" "${INBOX%/}/$state/$CI_JOB_ID.json"
        fi
      fi
    - |
      # Run the gate.
      comment=$(mktemp)
      status=0
      driftledger gate --table "$LEDGER" --name "$STATE" --format markdown "$PLAN" > "$comment" || status=$?
      [ -s "$comment" ] || exit "$status"
      cat "$comment"

      post() {
        export GITLAB_HOST="$CI_SERVER_URL"
        notes="projects/$CI_MERGE_REQUEST_PROJECT_ID/merge_requests/$CI_MERGE_REQUEST_IID/notes"
        author=$(glab api user | jq .id) || return
        id=$(glab api --paginate "$notes" |
          jq -s --arg marker "$(head -n 1 "$comment")" --argjson author "$author" \
            'first(.[][] | select(.author.id == $author and (.body | startswith($marker))) | .id)') || return
        if [ -n "$id" ]; then
          glab api --method PUT "$notes/$id" --field "body=@$comment"
        elif [ "$status" != 1 ]; then # a failure only replaces an earlier answer
          glab api --method POST "$notes" --field "body=@$comment"
        fi
      }
      if [ -n "${CI_MERGE_REQUEST_IID:-}" ] && [ -n "${GITLAB_TOKEN:-}" ]; then
        post > /dev/null || echo "driftledger could not comment: GITLAB_TOKEN needs the api scope" >&2
      fi
      [ "$status" = 0 ] || exit "$status"

# Makes Terraform name the commit and pipeline in CloudTrail. Extend it in the job that applies. If that job has
# a before_script of its own, start it with: !reference [.driftledger-apply, before_script]
.driftledger-apply:
  before_script:
    - export TF_APPEND_USER_AGENT="${TF_APPEND_USER_AGENT:+$TF_APPEND_USER_AGENT }commit/$CI_COMMIT_SHA run/$CI_PIPELINE_ID"
