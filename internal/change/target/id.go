package target

import (
	"cmp"
	"strings"
)

// plain takes an id out of a queue's URL or a Route 53 path.
func plain(id string) string {
	if !strings.Contains(id, "/") {
		return id
	}
	if _, name, ok := cutQueueURL(id); ok {
		return name
	}
	kind, rest, _ := strings.Cut(strings.TrimPrefix(id, "/"), "/")
	if (kind == "hostedzone" || kind == "delegationset") && only(rest, capitalOrDigit) {
		return rest
	}
	return cmp.Or(strings.TrimPrefix(id, "https://"), id)
}

// cutQueueURL reads https://HOST/ACCOUNT/NAME.
func cutQueueURL(url string) (account, name string, ok bool) {
	scheme, rest, _ := strings.Cut(url, "://")
	if scheme != "https" && scheme != "http" {
		return "", "", false
	}
	host, rest, _ := strings.Cut(rest, "/")
	account, name, _ = strings.Cut(strings.TrimSuffix(rest, "/"), "/")
	return account, name, host != "" && len(account) == 12 && only(account, digit) && name != "" && !strings.Contains(name, "/")
}

// Generated reports whether AWS made up this id (sg-0abc…, a UUID), so that it is unique across accounts.
func Generated(id string) bool {
	return shapedLikeID(id) && !only(id, func(c byte) bool { return !digit(c) })
}

func shapedLikeID(id string) bool {
	dash := strings.LastIndexByte(id, '-')
	if dash < 0 { // hosted zones and CloudFront distributions
		return len(id) >= 12 && len(id) <= 32 && (id[0] == 'Z' || id[0] == 'E') && only(id, capitalOrDigit)
	}
	prefix, number := id[:dash], id[dash+1:]
	if !only(number, hexDigit) {
		return false
	}
	switch len(number) {
	case 8:
		return hadShortIDs(prefix)
	case 12:
		return endsInUUID(id)
	case 17:
		return isIDPrefix(prefix)
	case 32:
		return prefix == "mrk"
	}
	return false
}

// hadShortIDs reports whether a kind is older than EC2's ids of 17 digits.
func hadShortIDs(prefix string) bool {
	switch prefix {
	case "acl", "ami", "cgw", "dopt", "eipalloc", "eipassoc", "eni", "fs", "fsmt", "i", "igw", "pcx", "pl",
		"rtb", "rtbassoc", "sg", "snap", "subnet", "vgw", "vol", "vpc", "vpce", "vpn":
		return true
	}
	return false
}

// isIDPrefix accepts "sg", "ipv4pool" and "tgw-attach".
func isIDPrefix(prefix string) bool {
	word, rest, more := strings.Cut(prefix, "-")
	ok := only(word, func(c byte) bool { return lower(c) || digit(c) }) && lower(word[0])
	for ok && more {
		word, rest, more = strings.Cut(rest, "-")
		ok = only(word, lower)
	}
	return ok
}

// endsInUUID accepts a UUID, bare or after one word and a dash.
func endsInUUID(id string) bool {
	const layout = "00000000-0000-0000-0000-000000000000"
	start := len(id) - len(layout)
	if start < 0 || start > 0 && (id[start-1] != '-' || !only(id[:start-1], lower)) {
		return false
	}
	for i := range len(layout) {
		if c := id[start+i]; layout[i] == '-' && c != '-' || layout[i] == '0' && !hexDigit(c) {
			return false
		}
	}
	return true
}

// only reports whether s has bytes, and all of a class.
func only(s string, class func(byte) bool) bool {
	for i := range len(s) {
		if !class(s[i]) {
			return false
		}
	}
	return s != ""
}

func upper(c byte) bool          { return 'A' <= c && c <= 'Z' }
func lower(c byte) bool          { return 'a' <= c && c <= 'z' }
func digit(c byte) bool          { return '0' <= c && c <= '9' }
func hexDigit(c byte) bool       { return digit(c) || 'a' <= c && c <= 'f' }
func capitalOrDigit(c byte) bool { return upper(c) || digit(c) }
