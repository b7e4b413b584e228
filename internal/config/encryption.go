package config

import (
	"regexp"
	"strings"

	"github.com/driftledger/driftledger/internal/base/memo"
)

// Encryption says where the keys of a state that OpenTofu encrypts are kept. It never holds one,
// since a configuration is stored in the ledger and put in bundles.
type Encryption struct {
	PassphraseEnv    Names `yaml:"passphrase_env" doc:"The environment variables that hold its passphrase, new and old. For the CLI."`
	PassphraseSecret Names `yaml:"passphrase_secret" doc:"The ARNs of the Secrets Manager secrets that hold its passphrase as plain text, new and old."`
	KMSKey           Names `yaml:"kms_key" doc:"The ARNs of its KMS keys or their aliases, new and old."`
}

// Filled gives a copy with each name's captures filled in.
func (e Encryption) Filled(fill func(string) string) Encryption {
	each := func(names Names) (filled Names) {
		for _, name := range names {
			filled = append(filled, fill(name))
		}
		return filled
	}
	return Encryption{each(e.PassphraseEnv), each(e.PassphraseSecret), each(e.KMSKey)}
}

var (
	variableName = memo.Pattern(`^(TF_VAR_\w+|[A-Z_][A-Z0-9_]*)$`)
	secretARN    = memo.Pattern(`^arn:[a-z-]+:secretsmanager:[^:]+:[^:]+:secret:\S+$`)
	keyARN       = memo.Pattern(`^arn:[a-z-]+:kms:[^:]+:[^:]+:(key|alias)/\S+$`)
)

// encryption quotes no value, since one that is wrong may be the passphrase itself.
func (v validator) encryption(at string, s *State) {
	check := func(key string, names Names, form func() *regexp.Regexp, want string) {
		for i, name := range names {
			for _, capture := range captures(s.Source) {
				name = strings.ReplaceAll(name, capture, "X")
			}
			if !form().MatchString(name) || hasCapture(name) {
				v.fail(index(at+".encryption."+key, i), "%s takes %s, with no capture that the source lacks; a passphrase itself never goes in this file", key, want)
			}
		}
	}
	check("passphrase_env", s.Encryption.PassphraseEnv, variableName, "the name of an environment variable, in capitals or as TF_VAR_name")
	check("passphrase_secret", s.Encryption.PassphraseSecret, secretARN, "the ARN of a Secrets Manager secret")
	check("kms_key", s.Encryption.KMSKey, keyARN, "the ARN of a KMS key or alias")
}
