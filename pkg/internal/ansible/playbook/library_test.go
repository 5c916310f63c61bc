package playbook_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

func TestAPlaybookIsFoundInAnyStyle(t *testing.T) {
	const play, utf16 = "- hosts: web\r\n", "does not parse at line 1: the file is UTF-16, and Ansible reads only UTF-8"
	widened := strings.Join(strings.Split(play, ""), "\x00")
	for text, want := range map[string]string{
		"--- [{hosts: web}]":                     "web",
		`[{"hosts": "web"}]`:                     "web",
		"--- !!seq\n" + play:                     "web",
		"--- &all # plays\n" + play:              "web",
		"%YAML 1.2\n---\n" + play:                "web",
		"# old Mac\r---\r- hosts: web\r":         "web",
		"# mainframe\u0085- hosts: web\u0085":    "web",
		source.BOM + "\n  - hosts: web":          "web",
		"\xff\xfe" + widened + "\x00":            utf16,
		"\xfe\xff\x00" + widened:                 utf16,
		"\xff\xfeh\x00o\x00s\x00t\x00s\x00:\x00": "no playbook",
		"--- {all: {hosts: web}}":                "no playbook",
		"# - hosts: web":                         "no playbook",
		"[web]\nhosts":                           "no playbook",
	} {
		path, got := filepath.Join(t.TempDir(), "site.yml"), "no playbook"
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if lib := playbook.NewLibrary(source.NewTree(source.Disk{})); lib.IsPlaybook(path) {
			got = lib.Playbook(path).Problem
			for _, use := range lib.Playbook(path).Uses {
				got += use.Span.Text()
			}
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}
