package check

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

func TestSuppressionFor(t *testing.T) {
	const line, whole = "invcheck: ignore[r]", "invcheck: ignore-file[r]"
	// The finding is at "wbe", or at the file's name if the text has no "wbe". An empty want means that no comment
	// works.
	for _, c := range []struct{ name, text, want string }{
		{"site.yml", "- name: a\n  hosts: wbe\n", "- name: a\n  # " + line + "\n  hosts: wbe\n"},
		{"site.yml", "\ufeff- hosts: wbe\r\n", "\ufeff# " + line + "\r\n- hosts: wbe\r\n"},
		{"site.yml", "- when: >-\n    a and\n    wbe\n", "# " + line + "\n- when: >-\n    a and\n    wbe\n"},
		{
			"site.yml", "- a: |\n    b\n- when: \"a and\n    wbe\"",
			"# " + whole + "\n- a: |\n    b\n- when: \"a and\n    wbe\"",
		},
		{"hosts", "[a]\n[wbe]", "[a]\n# " + line + "\n[wbe]"},
		{"old.yml", "a: 1\n", "# " + whole + "\na: 1\n"},
		{"a.j2", "x\n  {{ wbe }}\n", "x\n{# " + line + " #}\n  {{ wbe }}\n"},
		{"a.j2", "{% if a -%}\n {{- wbe }}{% endif %}", "{% if a -%}\n{#- " + line + " -#}\n {{- wbe }}{% endif %}"},
		{
			"a.j2", "#jinja2: lstrip_blocks: True\n{{ a +\n wbe }}",
			"#jinja2: lstrip_blocks: True\n{# " + whole + " #}\n{{ a +\n wbe }}",
		},
		{"roles/r/templates/etc/a.conf", "{{ wbe }}\n", "{# " + line + " #}\n{{ wbe }}\n"},
		{"run.sh", "#!/bin/sh\nansible \\\n wbe\n", "#!/bin/sh\n# " + whole + "\nansible \\\n wbe\n"},
		{"hosts.json", `{"wbe": {}}`, ""},
		{"old.yml", "$ANSIBLE_VAULT;1.1;AES256\n00\n", ""},
	} {
		path, tree := filepath.Join(t.TempDir(), c.name), source.NewTree(source.Disk{})
		err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(c.text), 0o600))
		if err != nil {
			t.Fatal(err)
		}
		f := diag.Finding{Rule: "r", Span: source.NameOf(path)}
		if at := strings.Index(c.text, "wbe"); at >= 0 {
			f.Span = source.NewFile(path, c.text).Span(at, at+len("wbe"))
		}
		got := ""
		if s, ok := SuppressionFor(tree, f); ok {
			got = c.text[:s.Span.Start] + s.Text + c.text[s.Span.End:]
		}
		if got != c.want {
			t.Errorf("%s: %q becomes %q, want %q", c.name, c.text, got, c.want)
		}
	}
}
