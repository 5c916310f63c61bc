package diag

import (
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/memo"
)

var (
	extraName = memo.Regexp(`(?i)pas+w|pswd|webhooks?(_?ur[li]s?)?$|keytab|keyring|unseal|conn(ection)?_?str|` +
		`(pws?|pwds|passes|passcode|[a-z0-9][_.-]?keys|creds?|community)([_.-]|\d*$)|` +
		`(^|[_.-])(pin|t?otp|jwt|hmac|bearer|cookie|pat|seed|pepper|mnemonic|licen[sc]e|hash|pem|pfx|p12)\d*$|` +
		`(consul|nomad|serf|gossip)\w*_encrypt$|` +
		`^(keys|auth)$`)
	// alwaysSecret overrides aboutSecret, as in vault_db_user and passwords_by_user.
	alwaysSecret = memo.Regexp(`(?i)^_*vault(ed)?_|_vault(ed)?$|(pass|pw|secret|token|key|cred)\w*_(by|per|for|of)_`)

	// Every secret name contains one of these words.
	nameHints = strings.Fields(`pas psk pswd pw secret token cred auth vault salt key hook unseal conn community pin otp
		jwt hmac bearer cookie pat seed pepper mnemonic licen hash pem pfx p12 encrypt`)

	extraShapes = []shape{
		newShape("://", `(?i)\b(?:https?|wss?|redis|rediss|nats)://([^\s/:@{}]+)@`),
		newShape("hook", `(?i)://[^\s/]*(?:/[^\s"']*)?/(?:web)?hook[\w-]*/([^\s"']+)`),
		newShape("hook", `(?i)://(?:web)?hooks?\.[^\s/]+/([^\s"']+)`),
		newShape("/bot", `(?i)://\S*/bot(\d+:[\w-]+)`),
		newShape("? &", `(?i)[?&](?:key|sig|[\w-]*signature|code|auth|sas|t|k)=([^\s&"']+)`),
		newShape("curl -u", `(?:^|\s)(?:-[a-zA-Z]*[uU]|--user|--proxy-user)[ =]*["']?[^\s:"']*:([^\s"']+)`),
		newShape("login redis ldap mongo ipmi",
			`\b(?:login|redis-cli|ldap[a-z]+|mongo[a-z]*|ipmitool) (?:.* )?-[pawP] +('[^']*|"[^"]*|\S+)`),
		newShape("identified", `(?i)\bidentified (?:with \S+ )?by +('[^']*|"[^"]*|\S+)`),
		newShape("password", `(?i)\bpassword +('[^']*)`),
		newShape("<", `(?i)<[\w:-]*(?:password|secret|token|apikey)>([^<]+)`),
		newShape("@", `(?:^|[\s"'=])[\w.-]+:([^\s:@/]+)@\w`),
		newShape("k_live k_test sk- whsec_ aiza asia sg. npm_ pypi- dop_ tskey- glrt- hf_ age-secret",
			`\b((?:[sr]k_(?:live|test)_|sk-|whsec_|AIza|ASIA|SG\.|npm_|pypi-|dop_v1_|tskey-|glrt-|hf_)`+
				`[\w.-]*\d[\w.-]{12,}|AGE-SECRET-KEY-\w+)`),
		newShape("{sha {ssha $ enc[", `(\{S?SHA\d*\}\S+|\$(?:apr1|pbkdf2[\w-]*)\$[^\s"']+|ENC\[[^\]]+\])`),
	}

	// A token of an unknown kind is a long run of letters and digits, or a UUID.
	opaqueWord     = memo.Regexp(`[A-Za-z0-9]{20,}|[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}`)
	digit          = memo.Regexp(`\d`)
	identifierName = memo.Regexp(`(?i)checksum|sha\d*(sum)?$|md5|digest|commit|revision|version|fingerprint|uuid|` +
		`(^|_)(ids?|ref|tag|image)$`)
)

// IsSecretKey reports whether the name of a variable or a key says that its value is a secret.
func IsSecretKey(name string) bool {
	if !containsAny(name, nameHints) {
		return false
	}
	return alwaysSecret().MatchString(name) ||
		(basicName().MatchString(name) || extraName().MatchString(name)) && !aboutSecret().MatchString(name)
}

// NamesIdentifier reports whether the name of a variable or a key says that its value is random but public,
// as a checksum is.
func NamesIdentifier(name string) bool { return identifierName().MatchString(name) }

func extraSecrets(text string, sentence bool) []Range {
	found := append(keyMaterial(text), matchShapes(text, extraShapes)...)
	if !containsAny(text, nameHints) {
		return found
	}
	return append(found, assignedValues(text, func(p pair) int {
		switch {
		case p.separator == ":" && !p.quoted, sentence && p.separator != "=", !IsSecretKey(p.key):
			return 0 // A colon without a space may join the groups of a host pattern.
		case p.lacksSign():
			return len(p.rest)
		}
		return p.valueLength(sentence)
	})...)
}

// lacksSign reports whether p is a line such as "db_password VALUE".
func (p pair) lacksSign() bool {
	return strings.TrimSpace(p.before+p.separator) == "" && !p.quoted && !operator().MatchString(p.rest) &&
		(strings.Contains(p.key, "_") || p.key == strings.ToLower(p.key))
}

// MaskHost masks a secret that Ansible parsed as a host's name: the value of an assignment, or a line of a pasted key.
// A real name stays, whatever it looks like.
func MaskHost(name string) string {
	if key, _, isAssignment := strings.Cut(name, "="); isAssignment {
		return Mask(key) + "=" + Masked
	}
	if strings.ContainsAny(name, " @") || keyMaterial(name) != nil {
		return Mask(name)
	}
	return name
}

// keyMaterial returns the long runs of base64 in text. Unlike paths and names, they have many capital letters.
func keyMaterial(text string) []Range {
	const shortest = 32
	var found []Range
	for start := 0; start+shortest <= len(text); start++ {
		end, upper, lower := start, 0, 0
		for ; end < len(text); end++ {
			if c := text[end]; 'A' <= c && c <= 'Z' {
				upper++
			} else if 'a' <= c && c <= 'z' {
				lower++
			} else if c != '+' && c != '/' && (c < '0' || c > '9') {
				break
			}
		}
		if length := end - start; length >= shortest && lower > 0 && upper*4 >= length {
			found = append(found, Range{start, end})
		}
		start = end
	}
	return found
}

// MaskValue is like Mask for the text of the variable or key called name. It also masks random-looking words, and the
// literals of a template that mentions a secret. Multi-line text is masked whole, since a secret may span lines.
// isSecret reports whether a variable holds a secret.
func MaskValue(name, text string, isSecret func(name string) bool) string {
	if strings.Contains(text, "PRIVATE KEY") {
		return Masked
	}
	found := secretLiterals(text, isSecret)
	isMultiline := strings.Contains(strings.TrimSpace(text), "\n")
	for line := range strings.Lines(text) {
		line = strings.TrimRight(line, "\r\n")
		if len(line) > maxTextLength {
			return Masked
		}
		inLine := append(secretsIn(line), opaqueWords(name, line)...)
		if !isMultiline {
			start := strings.Index(text, line)
			for _, r := range inLine {
				found = append(found, Range{start + r.Start, start + r.End})
			}
		} else if key := yamlKey().FindStringSubmatch(line); inLine != nil || key != nil && IsSecretKey(key[1]) {
			return Masked
		}
	}
	return hide(text, merged(found))
}

func opaqueWords(name, text string) []Range {
	var found []Range
	for _, at := range opaqueWord().FindAllStringIndex(text, -1) {
		word := text[at[0]:at[1]]
		digits := len(digit().FindAllStringIndex(word, -1))
		isRandom := digits < len(word) && (digits > 1 || digits == 1 && word != strings.ToLower(word))
		if isRandom && !strings.HasSuffix(text[:at[0]], "sha256:") && !NamesIdentifier(name) {
			found = append(found, Range{at[0], at[1]})
		}
	}
	return found
}

// secretLiterals returns the literals of each Jinja expression in text that mentions a secret, such as its default().
func secretLiterals(text string, isSecret func(name string) bool) []Range {
	var found []Range
	for _, e := range expressionsIn(text, 0, false) {
		for _, word := range identifier().FindAllString(text[e.Start:e.End], -1) {
			if word != "keys" && isSecret(word) { // keys() is a method of every mapping.
				found = append(found, literalsIn(text, e)...)
				break
			}
		}
	}
	return found
}
