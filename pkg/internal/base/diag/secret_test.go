package diag

import (
	"strings"
	"testing"

	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

func TestSecretsOfLastLine(t *testing.T) {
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
		"tls_key: |\n  one\n\n  two: three":             "  ***",
		"- password: !vault |\n    # one\n    two":      "    ***",
		"secret: 'one\r\n  two'":                        "  ***",
		"passwords:\n  bob:\n    first: one":            "    first: ***",
		"tokens: # all of them\n- one":                  "- ***",
		"- password: |\n    one\n  hosts: web":          "  hosts: web",
		"secrets:\n  hosts:\n    web1:":                 "    web1:",
		"[vault_secrets:children]":                      "[vault_secrets:children]",
		"- hosts: secrets:web":                          "- hosts: secrets:web",
		"  key: os_{{ family }}":                        "  key: os_{{ family }}",
		"web1 ansible_ssh_private_key_file=~/.ssh/id":   "web1 ansible_ssh_private_key_file=~/.ssh/id",
		"when: ansible_password is defined and groups":  "when: ansible_password is defined and groups",
		"url: https://{{ groups['db'][0] }}:8443/a?b=c": "url: https://{{ groups['db'][0] }}:8443/a?b=c",
	} {
		file := source.NewFile("/f", text)
		line := file.Line(file.LineCount())
		if got := hide(line.Text(), Secrets(line)); got != want {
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
		"PASSWD=", "passphrase=", "dbpass=", "Secret=", "token=", "credentials=", "Authorization: ", "vault_db=", "pwd=", "db_pw=",
		"psk=", "salt=", "http_auth=", "apiKey=", "Bearer ", "Basic ", "-----BEGIN PRIVATE KEY-----",
		"gho_", "github_pat_", "glpat-", "xoxb-", "hvs.", "AKIA", "eyJ", "$6$", "$2b$",
	} {
		if got := Mask(lead + secret); strings.Contains(got, secret) {
			t.Errorf("%q is shown", got)
		}
	}
}
