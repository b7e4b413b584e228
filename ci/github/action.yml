name: driftledger
description: >-
  Stop a Terraform plan that would overwrite drift, and say why in one comment on the pull request.
  On the default branch, also give the hub the plan and the code.
  Make the job's later steps, such as the apply, name their commit and run in CloudTrail.

inputs:
  name:
    description: The state's name. TF_WORKSPACE selects one of its workspaces.
    required: true
  plan:
    description: The file that `terraform show -json` wrote, relative to the repository's root.
    required: true
  table:
    description: The ledger's DynamoDB table.
    required: true
  inbox:
    description: The module's plan_inbox output. If set, the default branch's plan is submitted there.
    default: ""
  code:
    description: An s3:// prefix for this state alone. If set, the default branch's initialised code is copied there.
    default: ""
  token:
    description: A token that may comment on the pull request. If empty, there is no comment.
    default: ${{ github.token }}
  comment-author:
    description: The login that the token comments as. Only its comments are updated.
    default: github-actions[bot]

runs:
  using: composite
  steps:
    - name: Have Terraform name the commit and run in CloudTrail
      shell: bash
      run: |
        commit=$(git rev-parse --quiet --verify HEAD 2> /dev/null) || commit=$GITHUB_SHA
        words="commit/$commit run/$GITHUB_RUN_ID attempt/$GITHUB_RUN_ATTEMPT"
        own=${TF_APPEND_USER_AGENT:-}
        case "$own" in
          *"$words"*) ;; # the Action has run for another state
          *) echo "TF_APPEND_USER_AGENT=${own:+$own }$words" >> "$GITHUB_ENV" ;;
        esac

    - name: Build driftledger, unless it is on the path
      shell: bash
      run: |
        command -v driftledger > /dev/null && exit
        GOBIN="$RUNNER_TEMP/driftledger-bin" go -C "$GITHUB_ACTION_PATH/../.." install ./cmd/driftledger
        echo "$RUNNER_TEMP/driftledger-bin" >> "$GITHUB_PATH"

    - name: Give the hub the default branch's code and plan
      shell: bash
      env:
        STATE: ${{ inputs.name }}
        PLAN: ${{ inputs.plan }}
        LEDGER: ${{ inputs.table }}
        INBOX: ${{ inputs.inbox }}
        CODE: ${{ inputs.code }}
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
      run: |
        # Other events, such as pull_request_target, have the default branch's ref and may plan other code.
        case "$GITHUB_EVENT_NAME $GITHUB_REF" in
          "schedule "* | "push refs/heads/$DEFAULT_BRANCH" | "workflow_dispatch refs/heads/$DEFAULT_BRANCH") ;;
          *) exit 0 ;;
        esac
        answer=$(driftledger gate --table "$LEDGER" --name "$STATE" --format json "$PLAN") || [ $? = 2 ]
        if [ -n "$CODE" ]; then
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
        if [ -n "$INBOX" ] && [ -n "$state" ]; then
          aws s3 cp "$PLAN" "${INBOX%/}/$state/$GITHUB_RUN_ID-$GITHUB_RUN_ATTEMPT.json"
        fi

    - name: Run the gate
      shell: bash
      env:
        STATE: ${{ inputs.name }}
        PLAN: ${{ inputs.plan }}
        LEDGER: ${{ inputs.table }}
        GH_TOKEN: ${{ inputs.token }}
        AUTHOR: ${{ inputs.comment-author }}
        PULL_REQUEST: ${{ github.event.pull_request.number }}
      run: |
        comment="$RUNNER_TEMP/driftledger.md"
        status=0
        driftledger gate --table "$LEDGER" --name "$STATE" --format markdown "$PLAN" > "$comment" || status=$?
        [ -s "$comment" ] || exit "$status"
        tee -a "$GITHUB_STEP_SUMMARY" < "$comment"

        post() {
          issues="repos/$GITHUB_REPOSITORY/issues"
          id=$(gh api --paginate "$issues/$PULL_REQUEST/comments" |
            jq -s --arg marker "$(head -n 1 "$comment")" --arg author "$AUTHOR" \
              'first(.[][] | select(.user.login == $author and (.body | startswith($marker))) | .id)') || return
          if [ -n "$id" ]; then
            gh api --method PATCH "$issues/comments/$id" --field "body=@$comment"
          elif [ "$status" != 1 ]; then # a failure only replaces an earlier answer
            gh api --method POST "$issues/$PULL_REQUEST/comments" --field "body=@$comment"
          fi
        }
        if [ -n "$PULL_REQUEST" ] && [ -n "$GH_TOKEN" ]; then
          post > /dev/null || echo "::warning::driftledger could not comment: the token needs pull-requests: write"
        fi
        exit "$status"
