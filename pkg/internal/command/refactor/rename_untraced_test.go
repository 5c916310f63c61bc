package refactor_test

import (
	"strings"
	"testing"

	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/base/testtree"
)

func TestANameFromOutsideTheProjectIsListedAndLeavesTheRenameComplete(t *testing.T) {
	script := func(text string) string { return withTask(`ping:`, "run.sh="+text) }
	const inScript, call = "run.sh:1", `run.py=run(["ansible-playbook", "site.yml", "--limit", `
	for archive, want := range map[string]string{
		script(`ansible-playbook site.yml --limit "$(pick)"`):                             inScript,
		script(`g=$(pick); ansible "$g" -m ping`):                                         inScript,
		script(`ansible-playbook site.yml -l "db:$1"`):                                    inScript,
		script(`pick | xargs -I{} ansible-playbook site.yml -l {}`):                       inScript,
		script(`pick > list; ansible-playbook site.yml -l @list`):                         inScript,
		lookingUp(`t`, "run.sh=ansible-playbook site.yml -e t=$(pick)"):                   inScript,
		withTask(`ping:`, call+"pick()])"):                                                "run.py:1",
		lookingUp(`lookup('pipe', 'pick')`):                                               inTask,
		lookingUp(`t`, allVars+"=t: \"{{ lookup('env', 'G') }}\""):                        allVars + ":1",
		withTask(`command: pick; register: r`) + "  - debug: {var: 'groups[r.stdout]'}\n": "site.yml:5",
		lookingUp(`t | b64decode`, allVars+"=t: d2Vi"):                                    inTask,
		lookingUp(`t | map('b64decode') | first`, allVars+"=t: [d2Vi]"):                   inTask,
		lookingUp(`t | b64decode | replace('-', '')`, allVars+"=t: dy1lYg=="):             inTask,
		lookingUp(`(t | b64decode | from_json).g`, allVars+"=t: eyJnIjoid2ViIn0="):        inTask,
		lookingUp(`lookup('file', 'g.txt') | lower`, "g.txt=WEB"):                         inTask,
		lookingUp(`lookup('file', 'g.txt').lower()`, "g.txt=WEB"):                         inTask,
		lookingUp(`lookup('file', '/etc/group-name')`):                                    inTask,

		lookingUp(`'db_' ~ t | b64decode`, allVars+"=t: d2Vi"):       "",
		lookingUp(`t | replace('-', '') | lower`, allVars+"=t: D-B"): "",
		script(`g=db; ansible-playbook site.yml -l "$g"`):            "",
		script(`ansible-playbook site.yml -e tag=$(pick)`):           "",
		script(`ansible-playbook site.yml -l "db_$(pick)"`):          "",
		withTask(`ping:`, call+`"db"])`):                             "",
		withTask(`copy: content={{ lookup('env', 'G') }}`):           "",
	} {
		root := testtree.Write(t, config+"-- hosts --\n[web]\nw1\n[db]\nd1\n"+archive)
		renamed, err := renameIn(t, root, "web", "front")
		must(t, err)
		got := strings.Join(lists.Map(renamed.Untraced, func(at source.Span) string { return at.Place(root) }), " ")
		if got != want || !renamed.IsProved() {
			t.Errorf("%s\nnot traced: %q, want %q; proved: %v", archive, got, want, renamed.IsProved())
		}
	}
}
