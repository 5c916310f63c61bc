package check

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

// afterSuppression plants a finding of the rule "typo" on each BAD in a file, and describes what is left.
func afterSuppression(file *source.File, isChecked func(string) bool) []string {
	var findings []diag.Finding
	for at := range len(file.Text) {
		if strings.HasPrefix(file.Text[at:], "BAD") {
			findings = append(findings, diag.Finding{Rule: "typo", Message: "BAD", Span: file.Span(at, at+3)})
		}
	}
	var left []string
	for _, f := range suppress(findings, []*source.File{file, file}, []string{"typo", "other"}, isChecked) {
		left = append(left, fmt.Sprintf("%d: %s", f.Span.From().Line, f.Message))
	}
	return left
}

func TestSuppress(t *testing.T) {
	const (
		ignore    = "invcheck: ignore[typo] why"
		noComment = ": this suppression is not a comment to Ansible: "
		noEffect  = ": this suppression has no effect: write ignore[rule] or ignore-file[rule]"
		unused    = `: there is no "typo" finding here to suppress`
	)
	for _, c := range []struct {
		path, text string
		want       []string
	}{
		{"hosts", "BAD # @\nBAD", []string{"2: BAD"}},
		{"hosts", "BAD\n  ; @\n# more\nBAD\nBAD", []string{"1: BAD", "5: BAD"}},
		{"hosts", source.BOM + "#@\nBAD", nil},
		{"hosts", "# @\n\nBAD", []string{"3: BAD", "1" + unused}},
		{"hosts", "web\n# @", []string{"2" + unused}},
		{"hosts", "BAD\n\nBAD\n# invcheck: ignore-file[typo]", nil},
		{"hosts", "BAD # invcheck: ignore[other, typo]", []string{`1: there is no "other" finding here to suppress`}},
		{
			"hosts", "BAD # invcheck: ignore[tpyo]",
			[]string{"1: BAD", `1: no rule is named "tpyo"; did you mean "typo"?`},
		},
		{
			"hosts", "BAD # invcheck: ignore\nBAD # invcheck: ignore-line[typo]",
			[]string{"1: BAD", "2: BAD", "1" + noEffect, "2" + noEffect},
		},
		{"hosts", "# invcheck: a linter\nweb", nil},
		{"hosts", "[a:vars]\nx=BAD # @", []string{"2" + noComment + "in a :vars section it is read with the value"}},
		{"hosts", "[a:vars]\n# @\nx=BAD\n[BAD:vars] # @\n[b]\nBAD # @", nil},
		{"hosts", "[a]\nBAD ; @", []string{"2" + noComment + "only # starts a comment in the middle of a line"}},
		{
			"ansible.cfg", "[defaults]\na=BAD ; @\nb=BAD # @",
			[]string{"3" + noComment + "it becomes part of the setting's value"},
		},
		{"a.yml", "- hosts: BAD # @\n  # @\n  name: 'BAD'", nil},
		{"a.yml", "- when: >- # @\n    a\n\n    BAD\n  name: BAD", []string{"5: BAD"}},
		{"a.yml", "# @\n- |\n  a\n  BAD\n- BAD", []string{"5: BAD"}},
		{"a.yml", "a: |\n  # @\n  BAD", []string{"2" + noComment + "it is part of a YAML string"}},
		{"hosts", "a: 'BAD # @'", []string{"1" + noComment + "it is part of a YAML string"}},
		{"a.yml", "a: |\n  {# @ #}\n  BAD", nil},
		{"a.j2", "{#- @ -#}\nBAD\nBAD {# @ #}\nBAD", []string{"4: BAD"}},
		{"a.j2", "# @\nBAD", []string{"1" + noComment + "it is copied to the template's output"}},
	} {
		for _, lineBreak := range []string{"\n", "\r\n"} {
			text := strings.NewReplacer("@", ignore, "\n", lineBreak).Replace(c.text)
			if diff := cmp.Diff(c.want, afterSuppression(source.NewFile("/p/"+c.path, text), nil)); diff != "" {
				t.Errorf("%s %q (-want +got):\n%s", c.path, text, diff)
			}
		}
	}
}

func TestSuppressionsOutsideCheckedPathsApplyAndAreNotReported(t *testing.T) {
	file := source.NewFile("/p/hosts", "BAD # invcheck: ignore[typo]\nweb # invcheck: ignore[typo]")
	if left := afterSuppression(file, func(string) bool { return false }); left != nil {
		t.Errorf("left: %q", left)
	}
}

func TestOnlyTheFileFormCoversAFilesName(t *testing.T) {
	for form, want := range map[string]int{"ignore-file": 0, "ignore": 2} {
		file := source.NewFile("/p/a.yml", "# invcheck: "+form+"[typo]\n")
		findings := []diag.Finding{{Rule: "typo", Span: source.NameOf(file.Path)}}
		if left := suppress(findings, []*source.File{file}, []string{"typo"}, nil); len(left) != want {
			t.Errorf("%s leaves %d findings, want %d", form, len(left), want)
		}
	}
}
