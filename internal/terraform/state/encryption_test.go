package state_test

import (
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/internal/terraform/state"
)

// OpenTofu 1.11.5 encrypted the files in testdata with this. integration/tools has it encrypt with a KMS key too.
const passphrase = "correct horse battery staple"

type passphrases []string

func (p passphrases) Passphrases() (all []state.Passphrase, _ error) {
	for i, secret := range p {
		all = append(all, state.Passphrase{From: fmt.Sprint("PLACE_", i), Secret: secret})
	}
	return all, nil
}

func (passphrases) DataKey([]byte) ([]byte, error) { return nil, nil }

func encrypted(t *testing.T, name string) string {
	t.Helper()
	file, err := os.ReadFile("testdata/" + name + ".tfstate")
	if err != nil {
		t.Fatal(err)
	}
	return string(file)
}

func TestAPassphraseDecryptsOpenTofusStates(t *testing.T) {
	// The second has SHA-256, a 16-byte key, and an alias for its metadata.
	for _, name := range []string{"pbkdf2", "pbkdf2-options"} {
		got, err := state.ReadWith(strings.NewReader(encrypted(t, name)), passphrases{"a newer one", passphrase})
		if err != nil || len(got.Instances) != 1 || got.Instances[0].Address != "aws_sqs_queue.orders" {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestWhatCannotBeDecryptedIsAnError(t *testing.T) {
	file := encrypted(t, "pbkdf2")
	data := gjson.Get(file, "encrypted_data").Str
	withMeta := func(providers ...string) string {
		var members []string
		for i, provider := range providers {
			members = append(members, fmt.Sprintf(`"p%d":%q`, i, base64.StdEncoding.EncodeToString([]byte(provider))))
		}
		return strings.Replace(file, gjson.Get(file, "meta").Raw, "{"+strings.Join(members, ",")+"}", 1)
	}
	const costly = `{"salt":"AA==","iterations":6000000,"hash_function":"sha512","key_length":32}`
	right := passphrases{passphrase}
	for name, c := range map[string]struct {
		file string
		keys state.Keys
		want string
	}{
		"no keys":          {file, nil, "set DRIFTLEDGER_STATE_PASSPHRASE"},
		"no passphrase":    {file, passphrases{}, "encryption.passphrase_env"},
		"wrong ones":       {file, passphrases{"horse one", "horse two"}, "the passphrase in PLACE_0 or PLACE_1 does not decrypt it"},
		"altered":          {strings.Replace(file, data, "AAAA"+data[4:], 1), right, "does not decrypt it"},
		"short":            {strings.Replace(file, data, "AAAA", 1), right, "does not decrypt it"},
		"not base64":       {strings.Replace(file, data, "?", 1), right, "damaged"},
		"costly":           {withMeta(costly, costly), right, "limit of 10 million"},
		"a huge key":       {withMeta(strings.Replace(costly, ":32", ":1000000000", 1)), right, "only OpenTofu's key providers"},
		"many providers":   {withMeta(make([]string, 17)...), right, "limit of 16"},
		"KMS":              {withMeta(`{"ciphertext_blob":"AAAA"}`), right, "encryption.kms_key"},
		"another provider": {withMeta(`{"ciphertext":"AAAA"}`), right, "tofu show -json"},
	} {
		got, err := state.ReadWith(strings.NewReader(c.file), c.keys)
		if got != nil || !errors.Is(err, state.ErrEncrypted) || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "horse") {
			t.Errorf("%s: got %v, %v; want an error with %q", name, got, err, c.want)
		}
	}
}
