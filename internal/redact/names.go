package redact

import (
	"slices"
	"strings"
	"unicode"

	"github.com/driftledger/driftledger/internal/base/memo"
)

// Names are compared folded, and mostly by how they end: "masterUserPassword" and "DB_PASSWORD" hold a password,
// while "passwordPolicy" and "secretId" only speak of one. They catch the short values that no shape gives away.
var (
	sealedEndings = strings.Fields(`secretstring secretbinary userdata userdatabase64 plaintext zipfile headervalue
		commands samlassertion samlresponse searchstring searchstringbase64 regexstring`)
	secretEndings = strings.Fields(`password passwd pwd passphrase passcode secret token credential authorization cookie
		signature connectionstring keymaterial activationcode authorizationcode authcode stringseed
		privatekey accesskey apikey authkey sharedkey licensekey activationkey signingkey
		sessionkey streamkey clientkey accountkey sshkey customerkey
		appkey applicationkey integrationkey routingkey servicekey writekey hmackey webhookurl basicauth`)
	// secretLastWords are too short to count as endings: "db_pass", but not "bypass".
	secretLastWords = strings.Fields("pass pw psk pin otp salt dsn cak")
	// carrierEndings may follow a secret's name and still mean the secret: "passwordData", "secretKey", "apiKeyValue".
	carrierEndings = strings.Fields("value string data text hash base64 pem content body blob code key")

	settingsEndings = strings.Fields(`variables variablesoverride envvars environmentproperties parameteroverrides
		parametersoverride provisioningparameters arguments hyperparameters userparameters requestparameters
		responseparameters querystringparameters bodyparameters pathparametervalues extraparams requesttemplates
		responsetemplates connectionproperties connectionattributes propertymap configurationoptions
		connectorconfiguration commonattributes dockerlabels`)
	headersEndings = strings.Fields("header headers headerconfig headerparameters customheadersconfig querystringconfig")
	textEndings    = strings.Fields(`script scripts command cmd args entrypoint buildspec buildspecoverride input inputtemplate
		mappingtemplate payload body query querystring sql sqls functioncode`)
	endpointEndings = strings.Fields("endpoint webhook hookurl callbackurl notificationurl")
	policyEndings   = strings.Fields("policy policies policydocument policytext pattern")
	proseEndings    = strings.Fields("description comment comments message reason notes title expression resourcerecords records")

	identifierEndings = strings.Fields("id ids arn arns name alias type status state date time expiration version region valuefrom")
	// nameEndings are the other names whose values may look random.
	nameEndings = strings.Fields(`names identifier identifiers hash sha sha256 digest checksum etag commit revision fingerprint
		thumbprint thumbprintlist publickey publickeymaterial canonicaluser prefix subjectfromwebidentitytoken`)

	tagsNames = strings.Fields(`tags tagsall tagset taglist tag tagging tagspecificationset tagspecifications tagstoadd addtags
		principaltags`)
)

// MemberName is all that the name of a member, an argument or a tag tells by itself.
type MemberName struct {
	// Folded is the name in lower case, without its punctuation.
	Folded string
	// Secret means that the name itself is shaped like one, as the key of a map can be.
	Secret bool

	place, tag Place // of its value in an object, and among tags
	identifier bool
}

var memberNames memo.Table[MemberName]

// ReadName reads a name in any case style.
func ReadName(name string) MemberName {
	return memberNames.Get(name, func(name string) MemberName {
		n := MemberName{Folded: fold(name), Secret: secretShaped(name), place: placeOf(name), tag: Tags}
		n.identifier = endsIn(n.Folded, identifierEndings)
		switch {
		case n.place == Sealed, n.place == Guarded, mentionsSecret(n.Folded) && !n.identifier:
			n.tag = Sealed
		case n.place == Name:
			n.tag = Name
		}
		return n
	})
}

func placeOf(spelled string) Place {
	name, words := fold(spelled), wordsOf(spelled)
	switch {
	case slices.Contains(tagsNames, name):
		return Tags
	case endsIn(name, sealedEndings), strings.Contains(spelled, "request.header."), strings.Contains(spelled, "request.querystring."):
		return Sealed
	case name == "parameters", endsIn(name, settingsEndings):
		return Settings
	case isSecretName(name), endsInWord(words, secretLastWords):
		return Guarded
	case IsOption(spelled), isVariable(spelled):
		return Settings
	case endsIn(name, endpointEndings):
		return Endpoint
	case endsIn(name, headersEndings):
		return Headers
	case endsIn(name, textEndings):
		return Text
	case endsIn(name, policyEndings):
		return Policy
	case endsIn(name, proseEndings):
		return Prose
	case endsIn(name, identifierEndings), endsIn(name, nameEndings):
		return Name
	}
	return Plain
}

// isVariable reports whether a name is spelled as an environment variable is, and as no API spells a field.
func isVariable(name string) bool {
	return strings.Contains(name, "_") && name == strings.ToUpper(name)
}

// inHeaders gives the place of a member of a header, or of a list or map of them.
func (n MemberName) inHeaders() Place {
	switch n.Folded {
	case "items", "quantity", "header", "headername", "httpheadername", "name", "key":
		return Headers
	}
	return Sealed
}

// IsLabel reports whether the member says what the value of a pair is.
func (n MemberName) IsLabel() bool {
	switch n.Folded {
	case "name", "key", "tagkey", "parameterkey", "parametername", "optionname", "attribute", "attributename", "namespace", "path":
		return true
	}
	return false
}

// IsValue reports whether the member is the value of a pair.
func (n MemberName) IsValue() bool {
	switch n.Folded {
	case "value", "tagvalue", "parametervalue", "attributevalue", "stringvalue":
		return true
	}
	return false
}

func isSecretName(name string) bool {
	switch name {
	case "httptokens", "ec2metadatahttptokens", "maxtokens", "cookies", // settings of IMDS, a model and a cache
		"publickeymaterial", "subjectfromwebidentitytoken":
		return false
	}
	name = strings.TrimSuffix(name, "s")
	for {
		if endsIn(name, secretEndings) || endsIn(strings.TrimRight(name, "0123456789"), secretEndings) {
			return true
		}
		i := slices.IndexFunc(carrierEndings, func(ending string) bool { return strings.HasSuffix(name, ending) })
		if i < 0 {
			return false
		}
		name = strings.TrimSuffix(name, carrierEndings[i])
	}
}

// mentionsSecret is wider than isSecretName, for the keys that people make up: "password-old".
func mentionsSecret(folded string) bool {
	return containsAny(folded, "secret", "password", "token", "credential", "apikey")
}

// These are words of Terraform's arguments. A state has every value in clear, where CloudTrail hides many itself.
var (
	userValueWords = strings.Fields(`secret password passphrase token credential credentials value values environment env
		userdata pin salt seed plaintext script scripts entrypoint command commands buildspec header headers definitions
		content body payload input`)
	referenceWords = strings.Fields("id ids arn arns name names identifier type mode status behavior")
)

// holdsUserValue reports whether any word of an argument's path says that it may hold a secret.
func holdsUserValue(path string) bool {
	return slices.ContainsFunc(wordsOf(path), func(word string) bool { return slices.Contains(userValueWords, word) }) ||
		containsAny(fold(path), "userdata", "apikey", "privatekey", "accesskey")
}

// refersToValue reports whether an argument only refers to something, or describes it.
func refersToValue(path string) bool { return endsInWord(wordsOf(path), referenceWords) }

// fold lowers a name and drops its punctuation.
func fold(name string) string {
	return strings.Map(func(c rune) rune {
		switch {
		case 'a' <= c && c <= 'z', '0' <= c && c <= '9':
			return c
		case 'A' <= c && c <= 'Z':
			return c + 'a' - 'A'
		}
		return -1
	}, name)
}

// wordsOf splits a name at its punctuation and where a capital follows a small letter, and lowers the words.
func wordsOf(name string) []string {
	var spaced strings.Builder
	var previous rune
	for _, c := range name {
		if unicode.IsUpper(c) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(c))
		previous = c
	}
	return strings.FieldsFunc(spaced.String(), func(c rune) bool { return !isAlphanumeric(c) })
}

func endsInWord(words, wanted []string) bool {
	return len(words) > 0 && slices.Contains(wanted, words[len(words)-1])
}

func endsIn(name string, endings []string) bool {
	return slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(name, ending) })
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}
