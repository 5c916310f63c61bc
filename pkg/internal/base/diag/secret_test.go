package diag

import (
	"strings"
	"testing"

	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

func TestMask(t *testing.T) {
	for text, want := range map[string]string{
		"web1 ansible_password=one port=22":             "web1 ansible_password=*** port=22",
		"web1 ansible_password=two words port=22":       "web1 ansible_password=*** port=22",
		"web1 api_token='open port=22":                  "web1 api_token=***",
		`web1 db_pass="a \" b=c" port=22`:               "web1 db_pass=*** port=22",
		"web1 ansible_password = one":                   "web1 ansible_password = ***",
		"web1 ansible_password:one":                     "web1 ansible_password:***",
		"web1 ansible_password one port=22":             "web1 ansible_password *** port=22",
		"ansible_become_pass=a phrase x=y":              "ansible_become_pass=***",
		"  - web1: {ansible_become_pass: one}":          "  - web1: {ansible_become_pass: ***}",
		"web1: {api_key: 'a, b: c', port: 22}":          "web1: {api_key: ***, port: 22}",
		"web1: {tokens: {a: one, b: two}}":              "web1: {tokens: ***",
		`{"clientSecret":"one","port":22}`:              `{"clientSecret":***,"port":22}`,
		"  password: one, two: three":                   "  password: ***",
		"url=https://bob:p@ss/1@db.example.com/x":       "url=https://bob:***@db.example.com/x",
		"shell: login --password one --to db":           "shell: login --password *** --to db",
		"shell: sshpass -p one ssh db":                  "shell: sshpass -p *** ssh db",
		"shell: mysql -uroot -pone db":                  "shell: mysql -uroot -p*** db",
		"shell: mysql -p db --port=1":                   "shell: mysql -p db --port=1",
		"x: ghp_" + strings.Repeat("a", 36):             "x: ***",
		"db_password one two":                           "db_password ***",
		"curl -su admin:one http://db":                  "curl -su admin:*** http://db",
		"https://one@git.example.com/x.git":             "https://***@git.example.com/x.git",
		"ssh://git@git.example.com/x.git":               "ssh://git@git.example.com/x.git",
		"https://chat.example.com/hooks/one":            "https://chat.example.com/hooks/***",
		"https://example.com/a?sig=one&b=c":             "https://example.com/a?sig=***&b=c",
		"docker login -u bob -p one registry":           "docker login -u bob -p *** registry",
		"rootpw=one":                                    "rootpw=***",
		"api_keys:web":                                  "api_keys:web",
		"Token rotation":                                "Token rotation",
		"QUFBQUJCQkJDQ0NDRERERUVFRUZGRkZHR0dHSEhI/+Lw":  "***",
		"roles/InstallApplication/tasks/Configure":      "roles/InstallApplication/tasks/Configure",
		"[vault_secrets:children]":                      "[vault_secrets:children]",
		"- hosts: secrets:web":                          "- hosts: secrets:web",
		"  key: os_{{ family }}":                        "  key: os_{{ family }}",
		"web1 ansible_ssh_private_key_file=~/.ssh/id":   "web1 ansible_ssh_private_key_file=~/.ssh/id",
		"when: ansible_password is defined and groups":  "when: ansible_password is defined and groups",
		"url: https://{{ groups['db'][0] }}:8443/a?b=c": "url: https://{{ groups['db'][0] }}:8443/a?b=c",
	} {
		if got := Mask(text); got != want {
			t.Errorf("%q is shown as %q, want %q", text, got, want)
		}
	}
}

func TestMaskMessage(t *testing.T) {
	for text, want := range map[string]string{
		`host "db_pass=a b" is odd`:              `host "db_pass=***" is odd`,
		`host "{api_key: \"one\"}" is odd`:       `host "{api_key: ***}" is odd`,
		`token='a b' is no host`:                 `token=*** is no host`,
		`cannot reach redis://:one@db`:           `cannot reach redis://:***@db`,
		`cannot read secrets: permission denied`: `cannot read secrets: permission denied`,
		`group "secrets" should be "secret"`:     `group "secrets" should be "secret"`,
	} {
		if got := MaskMessage(text); got != want {
			t.Errorf("MaskMessage(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestEveryKindOfSecretIsMasked(t *testing.T) {
	const secret = "0123456789012345678"
	for _, lead := range []string{
		"PASSWD=", "passphrase=", "dbpass=", "Secret=", "token=", "credentials=", "Authorization: ",
		"vault_db=", "pwd=", "db_pw=",
		"psk=", "salt=", "http_auth=", "apiKey=", "Bearer ", "Basic ", "-----BEGIN PRIVATE KEY-----",
		"gho_", "github_pat_", "glpat-", "xoxb-", "hvs.", "AKIA", "eyJ", "$6$", "$2b$",
	} {
		if got := Mask(lead + secret); strings.Contains(got, secret) {
			t.Errorf("%q is shown", got)
		}
	}
}

// The name at fault is between the marks « and », in the last line. With ‹ and ›, the finding does not name that text.
func TestHiddenInQuote(t *testing.T) {
	for text, want := range map[string]string{
		"«web1» ansible_host=db x='a b=c' debug=true":      "web1 ansible_host=*** x='***' debug=true",
		"web1 x=one ‹two› y=three":                         "web1 x=*** y=***",
		"web1 ‹x› = one":                                   "web1 x = ***",
		"«x»=one":                                          "x=***",
		"‹db_password one›":                                "db_password ***",
		"web1 x=one #«y»=two":                              "web1 x=*** #y=***",
		"- hosts: \"{{ target | default('web') }}:«dbb»\"": "- hosts: \"{{ target | default('web') }}:dbb\"",
		"- hosts: «dbb» # invcheck:ignore[a-b] one":        "- hosts: dbb # invcheck:ignore[a-b] ***",
		"«x»: one # invcheck: ignore[missing-key, a]":      "x: *** # invcheck: ignore[missing-key, a]",
		"group := \"«wbe»\"":                               "group := \"wbe\"",
		"‹login one›":                                      "login ***",
		"‹correct horse battery›":                          "***",
		"‹QUJDRA==›":                                       "***",
		"[web:«childs»] # one":                             "[web:childs] # ***",
		"- hosts: web:«dbb», !old # one":                   "- hosts: web:dbb, !old # ***",
		"«ansibel_user»: one":                              "ansibel_user: ***",
		"x: one‹:› two":                                    "x: ***",
		"- «web1»: {x: one, y: [two, three]}":              "- web1: {x: ***, y: [***]}",
		"- shell: tool -k one {{ groups.«wbe»[0] }}/two":   "- shell: *** -k *** {{ groups.wbe[0] }}***",
		"x: \"{{ groups['«wbe»'][0] | default('one') }}\"": "x: \"{{ groups['wbe'][0] | default('***') }}\"",
		"when: \"'«wbe»' in group_names and x == 'one'\"":  "when: \"'wbe' in group_names and x == '***'\"",
		"when:\n  - groups.«wbe» and pin == 123456":        "  - groups.wbe and pin == ***",
		"x: >-\n  {{ a\n  + groups.«wbe» }} one":           "  + groups.wbe }} ***",
		"password: one{{ groups.«wbe»[0] }}":               "password: ***{{ groups.wbe[0] }}",
		"‹password›: one{{two":                             "password: ***",
		"ansible-playbook site.yml -l «wbe» -e x=one":      "ansible-playbook site.yml -l wbe -e x=***",
		"tls_key: |\n  one\n\n  ‹two›: three":              "  ***",
		"- password: !vault |\n    # one\n    ‹two›":       "    ***",
		"secret: 'one\r\n  ‹two›'":                         "  ***",
		"passwords:\n  bob:\n    ‹name›: one":              "    name: ***",
		"- password: |\n    one\n  hosts: «web»":           "  hosts: web",
	} {
		plain := strings.NewReplacer("«", "", "»", "", "‹", "", "›", "").Replace
		file := source.NewFile("/f", plain(text))
		at := file.Span(strings.IndexAny(text, "«‹"), len(plain(text[:strings.IndexAny(text, "»›")])))
		name := ""
		if strings.Contains(text, "«") {
			name = at.Text()
		}
		line := file.Line(file.LineCount())
		if got := hide(line.Text(), HiddenInQuote(line, at, name)); got != want {
			t.Errorf("%q is shown as %q, want %q", text, got, want)
		}
	}
}

func TestMaskHost(t *testing.T) {
	for name, want := range map[string]string{
		"vault_1.example.com": "vault_1.example.com", "bob@db": "bob@db", "x=one": "x=***", "bob:one@db": "bob:***@db",
		strings.Repeat("QUJj", 16): "***",
	} {
		if got := MaskHost(name); got != want {
			t.Errorf("MaskHost(%q) = %q, want %q", name, got, want)
		}
	}
}

func TestIsSecretKey(t *testing.T) {
	for name := range strings.FieldsSeq(`consul_encrypt
		rootpw ldap_bindpw api_keys encryptionKeys passwords_by_user vault_db_user
		slack_webhook snmp_community aws_creds sim_pin ansible_pasword`) {
		if !IsSecretKey(name) {
			t.Errorf("%s is not taken for a secret", name)
		}
	}
	for name := range strings.FieldsSeq(`keyboard_layout password_file secret_name ping path passive key http_port
		webhook_image`) {
		if IsSecretKey(name) {
			t.Errorf("%s is taken for a secret", name)
		}
	}
}

// Baselines store identities, so they ignore the patterns that were added after the first release.
func TestIdentityUsesBasicPatterns(t *testing.T) {
	for name, want := range map[string]string{"db_pass=one": "db_pass=***", "api_keys web": "api_keys web"} {
		if got := Identify("/", Finding{Name: name}).Name; got != want {
			t.Errorf("the identity of %q is %q, want %q", name, got, want)
		}
	}
}
