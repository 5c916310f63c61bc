package cmdline

import (
	"strings"
	"testing"
)

func describeArgs(a Args) string {
	var parts []string
	add := func(label string, words ...Word) {
		for _, w := range words {
			if w.Text != "" {
				text := label + strings.ReplaceAll(w.Text, Unknown, "?")
				if w.IsDefault() {
					text += "(default)"
				}
				parts = append(parts, text)
			}
		}
	}
	add("", a.Playbooks...)
	add("on=", a.Pattern)
	add("i=", a.Inventories...)
	add("l=", a.Limit)
	add("e=", a.ExtraVars...)
	add("t=", a.Tags...)
	for _, flag := range []struct {
		name string
		set  bool
	}{{"open", a.Open}, {"no-run", a.NoRun}, {"lists", a.Lists}} {
		if flag.set {
			parts = append(parts, flag.name)
		}
	}
	return strings.Join(parts, " ")
}

func TestParseArgs(t *testing.T) {
	for _, tc := range []struct{ args, want, refused string }{
		{args: "-i a -i b x.yml y.yml", want: "x.yml y.yml i=a i=b"},
		{args: "x.yml -l a --limit=b", want: "x.yml l=b"},
		{args: "-bKvvihosts -l=web x.yml", want: "x.yml i=hosts l=web"},
		{args: "--lim web --inventory hosts --extra a=b x.yml", want: "x.yml i=hosts l=web e=a=b"},
		{args: "-become x.yml", want: "x.yml e=come"},
		{args: "-u deploy -T 5 --vault-id a@prompt --private-key k -t a,b x.yml", want: "x.yml t=a,b"},
		{args: "-T -1 -- -x.yml", want: "-x.yml"},
		{args: "--syntax-check x.yml", want: "x.yml no-run"},
		{args: "--list-hosts x.yml", want: "x.yml lists"},
		{args: "--version", want: "no-run"},
		{
			args: "x.yml --limt web", want: "x.yml web",
			refused: `ansible-playbook has no flag "--limt"; did you mean "--limit"?`,
		},
		{args: "x.yml --password=hunter2", want: "x.yml", refused: `ansible-playbook has no flag "--password"`},
		{args: "x.yml -phunter2", want: "x.yml", refused: `ansible-playbook has no flag "-p"`},
		{
			args: "x.yml --li", want: "x.yml",
			refused: "--li could be --limit or --list-hosts or --list-tasks or --list-tags",
		},
		{args: "x.yml --inv", want: "x.yml", refused: "--inv could be --inventory or --inventory-file"},
		{args: "x.yml -b y.yml", want: "x.yml y.yml",
			refused: "a flag stands between two playbooks, or its value has a space and needs quotes"},
		{args: "x.yml -f 0", want: "x.yml", refused: "-f must be at least 1"},
		{args: "x.yml -T 1s", want: "x.yml", refused: "-T needs a whole number"},
		{args: "x.yml -K --become-pass-file f", want: "x.yml",
			refused: "--ask-become-pass is not allowed with --become-password-file"},
		{args: "x.yml -l -v", want: "x.yml", refused: "-l needs a value"},
		{args: "x.yml --check=yes", want: "x.yml", refused: "--check takes no value"},
		{args: "-i hosts", want: "i=hosts", refused: "no playbook is named"},
	} {
		args, err := ParseArgs(Playbook, Typed(strings.Fields(tc.args)))
		refused := ""
		if err != nil {
			refused = err.Error()
		}
		if got := describeArgs(args); got != tc.want || refused != tc.refused {
			t.Errorf("%s: got %q, %q; want %q, %q", tc.args, got, refused, tc.want, tc.refused)
		}
	}
}

func TestAdHocFlagsDifferFromThoseOfPlaybooks(t *testing.T) {
	args, err := ParseArgs(AdHoc, Typed([]string{"-t", "logs", "-m", "shell", "-a", "-x y", "web", "-o"}))
	if got := describeArgs(args); got != "on=web" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}
