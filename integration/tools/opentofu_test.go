//go:build integration

package tools

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/kms"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/events"
	"github.com/driftledger/driftledger/internal/lambda/indexfn"
	"github.com/driftledger/driftledger/internal/lambda/ingestfn"
	"github.com/driftledger/driftledger/internal/testkit/applied"
	"github.com/driftledger/driftledger/internal/testkit/lambdaenv"
	"github.com/driftledger/driftledger/internal/testkit/standin"
)

func TestAnEditIsKeptInAUnitWithAnEncryptedState(t *testing.T) {
	const unit = "live/shop"
	w := newWorkplace(t, "estate.txtar")
	state := "-state=" + filepath.Join(w.dir, "shop.tfstate")
	plan := func() {
		w.terragrunt(unit, "plan", state, "-out=tfplan")
		w.write("plan.json", w.terragrunt(unit, "show", "-json", "tfplan"))
	}
	expect := func(path, want string, status int, args ...string) string {
		t.Helper()
		out, _ := w.driftledger(status, args...)
		if got := gjson.Get(out, path).Raw; got != want {
			t.Fatalf("driftledger %s: got %s, want %s, in %s", args, got, want, out)
		}
		return out
	}
	w.terragrunt(unit, "apply", "-auto-approve", state)
	w.env["SHOP_PASSPHRASE"] = "the first long passphrase"

	// A state that was written in a call's own second may be the later of the two.
	at := time.Now().Truncate(time.Second).Add(time.Second)
	time.Sleep(time.Until(at))
	w.write("trail.json", w.setRetention("/tofu/cart", at)+w.setRetention("/tofu/search", at))
	w.driftledger(0, "scan", "trail.json")
	found := expect("..#.[resource.address,next_apply]", `[["aws_cloudwatch_log_group.cart","reverts"]]`, 0, "findings", "--format", "jsonl")

	provider, err := applied.Provider()
	w.check(err)
	w.cloud.Setenv(t)
	expect("..#.edits.0.next_apply", `["reverts","blind"]`, 0, "inspect", "--name", "shop", "--provider", provider, "--format", "jsonl")
	plan()
	expect("findings.#.outcome", `["overwrites"]`, 2, "gate", "--name", "shop", "--format", "json", "plan.json")

	module := w.read("modules/logs/main.tf")
	expect("outcome", `"patched"`, 0, "fix", "--write", "--format", "json", gjson.Get(found, "id").Str)
	if patched := w.read(unit + "/terragrunt.hcl"); !strings.Contains(patched, "retention = 90") || w.read("modules/logs/main.tf") != module {
		t.Fatalf("want only the unit's input patched, got:\n%s", patched)
	}
	plan()
	if actions := gjson.Get(w.read("plan.json"), "resource_changes.#.change.actions|@flatten").Raw; actions != `["no-op","no-op"]` {
		t.Errorf("the plan of the patched unit has the actions %s", actions)
	}
	w.driftledger(0, "plan", "--name", "shop", "plan.json")
	expect("..#.how", `["adopted"]`, 0, "findings", "--status", "all", "--format", "jsonl")
}

// setRetention edits a log group as a person would, and gives the record of it.
func (w *workplace) setRetention(group string, at time.Time) string {
	w.t.Helper()
	parameters := fmt.Sprintf(`{"logGroupName":%q,"retentionInDays":90}`, group)
	request, err := http.NewRequestWithContext(w.t.Context(), http.MethodPost, w.cloud.URL, strings.NewReader(parameters))
	w.check(err)
	request.Header.Set("Content-Type", "application/x-amz-json-1.1")
	request.Header.Set("X-Amz-Target", "Logs_20140328.PutRetentionPolicy")
	request.Header.Set("Authorization", "AWS4-HMAC-SHA256 Credential=test/20260101/"+standin.Region+"/logs/aws4_request, SignedHeaders=host, Signature=0")
	reply, err := w.cloud.Config().HTTPClient.Do(request)
	w.check(err)
	w.check(reply.Body.Close())
	if reply.StatusCode != http.StatusOK {
		w.t.Fatalf("edit %s: %s", group, reply.Status)
	}
	return fmt.Sprintf(`{"eventID":%q,"eventTime":%q,"eventSource":"logs.amazonaws.com","eventName":"PutRetentionPolicy","awsRegion":%q,
		"recipientAccountId":"123456789012","userAgent":"aws-cli/2.17.0","requestParameters":%s,
		"userIdentity":{"type":"IAMUser","accountId":"123456789012","arn":"arn:aws:iam::123456789012:user/dana"}}`,
		standin.Name("event"), at.UTC().Format(time.RFC3339), standin.Region, parameters)
}

// encrypt has OpenTofu write a state under a key provider, and gives the file.
func (w *workplace) encrypt(plain []byte, provider, settings string) []byte {
	w.t.Helper()
	dir := w.t.TempDir()
	w.write(filepath.Join(dir, "plain.json"), string(plain))
	encryption := fmt.Sprintf(`key_provider %[1]q "main" {
		%[2]s
	}
	method "aes_gcm" "main" { keys = key_provider.%[1]s.main }
	state { method = method.aes_gcm.main }`, provider, settings)
	w.tool(dir, []string{"TF_ENCRYPTION=" + encryption}, "tofu", "state", "push", "plain.json")
	file := w.read(filepath.Join(dir, "terraform.tfstate"))
	if !gjson.Get(file, "encrypted_data").Exists() {
		w.t.Fatalf("OpenTofu did not encrypt the state: %.200s", file)
	}
	return []byte(file)
}

func TestTheCLIAndTheHubDecryptWhatOpenTofuEncrypted(t *testing.T) {
	const old, current = "the passphrase of last year", "the passphrase of this year"
	w := newWorkplace(t, "estate.txtar")
	secret := func(text string) string {
		made, err := secretsmanager.NewFromConfig(w.cloud.Config()).CreateSecret(t.Context(),
			&secretsmanager.CreateSecretInput{Name: new(standin.Name("passphrase")), SecretString: &text})
		w.check(err)
		return *made.ARN
	}
	key := func() string {
		made, err := kms.NewFromConfig(w.cloud.Config()).CreateKey(t.Context(), &kms.CreateKeyInput{})
		w.check(err)
		return *made.KeyMetadata.Arn
	}
	oldSecret, currentSecret, stateKey := secret(old+"\n"), secret(current), key()
	absentSecret := strings.Replace(oldSecret, "passphrase-", "absent-", 1)
	plain := lambdaenv.New(t, w.cloud).File("states/network.tfstate")
	byPassphrase := w.encrypt(plain, "pbkdf2", fmt.Sprintf("passphrase = %q\niterations = 200000", old))
	byKey := w.encrypt(plain, "aws_kms", fmt.Sprintf("kms_key_id = %q\nkey_spec = \"AES_256\"\nregion = %q", stateKey, standin.Region))

	for name, c := range map[string]struct {
		file              []byte
		encryption, fault string
	}{
		"an old passphrase":  {byPassphrase, fmt.Sprintf("passphrase_env: UNSET, passphrase_secret: [%q, %q]", currentSecret, oldSecret), ""},
		"a wrong passphrase": {byPassphrase, fmt.Sprintf("passphrase_secret: %q", currentSecret), "the passphrase in " + currentSecret + " does not decrypt it"},
		"an absent secret":   {byPassphrase, fmt.Sprintf("passphrase_secret: %q", absentSecret), "the secret " + absentSecret + " cannot be read"},
		"a KMS key":          {byKey, fmt.Sprintf("kms_key: %q", stateKey), ""},
		"no KMS key":         {byKey, fmt.Sprintf("passphrase_secret: %q", oldSecret), "encryption.kms_key"},
	} {
		t.Run(name, func(t *testing.T) {
			d := lambdaenv.New(t, w.cloud)
			d.Put(events.ConfigFile, fmt.Appendf(nil, `states: [{source: network.tfstate, account: "111111111111", region: eu-west-1, encryption: {%s}}]`, c.encryption))
			d.Put("network.tfstate", c.file)
			d.Deliver(lambdaenv.Start(d, d.Cloud, ingestfn.New), d.Sample("console-opens-port"))
			failed := d.Deliver(lambdaenv.Start(d, d.Cloud, indexfn.New),
				fmt.Sprintf(`{"detail-type":"Object Created","source":"aws.s3","detail":{"bucket":{"name":%q},"object":{"key":"network.tfstate"}}}`, d.Bucket))
			sound := c.fault == ""
			if address := d.Changes()[0].Resources[0].Address; (address != "") != sound || (len(failed) == 0) != sound {
				t.Errorf("on the hub, the change has the address %q, and the messages %v failed", address, failed)
			}

			w, status := &workplace{t: t, cloud: w.cloud}, 0
			if !sound {
				status = 1
			}
			_, complaints := w.driftledger(status, "scan", "--config", d.Settings["DRIFTLEDGER_CONFIG"], "--db", filepath.Join(t.TempDir(), "ledger.db"))
			if complaints = strings.Join(strings.Fields(complaints), " "); !strings.Contains(complaints, c.fault) || strings.Contains(complaints, "passphrase of") {
				t.Errorf("want %q, and no passphrase, in: %s", c.fault, complaints)
			}
		})
	}
}
