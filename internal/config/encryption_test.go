package config_test

import (
	"strings"
	"testing"

	"github.com/driftledger/driftledger/internal/config"
)

func TestAPassphraseInTheFileIsRefusedAndNotRepeated(t *testing.T) {
	for _, setting := range []string{"passphrase: hunter2-and-more", "passphrase_env: hunter2-and-more", "passphrase_secret: [hunter2]", "kms_key: hunter2", "hunter2"} {
		_, err := config.Parse("c.yaml", []byte("states:\n  - source: a\n    encryption:\n      "+setting))
		if err == nil || !strings.Contains(err.Error(), "c.yaml:") || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v", setting, err)
		}
	}
}

func TestEncryptionTakesCaptures(t *testing.T) {
	const secret = "arn:aws:secretsmanager:eu-west-1:111111111111:secret:tofu/"
	c := parse(t, `states: [{source: "{team}.tfstate", encryption: {passphrase_env: TF_VAR_passphrase, passphrase_secret: "`+secret+`{team}"}}]`)
	if got := c.States[0].Encryption.Filled(strings.NewReplacer("{team}", "shop").Replace); got.PassphraseSecret[0] != secret+"shop" {
		t.Errorf("got %+v", got)
	}
}
