package cmdline

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/invcheck/invcheck/pkg/internal/base/release"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

var root, _ = filepath.Abs("/p")

func read(path, text string) ([]*Command, error) {
	return Read(source.NewFile(source.Abs(root, path), text), root)
}

// describe shows a command's folders and certain arguments, and after a ~ the arguments with defaults, if those differ.
func describe(c *Command) string {
	show := func(c *Command) string {
		return strings.NewReplacer(filepath.ToSlash(root), "/p", "(default)", "").Replace(describeArgs(c.Args))
	}
	text := "[" + strings.Join(source.RelAll(root, c.Dirs), " ") + "] " + show(c.Certain())
	if c.OpenEnvironment {
		text += " open-env"
	}
	if show(c) != show(c.Certain()) {
		text += " ~ " + show(c)
	}
	return text
}

const workflowPath = ".github/workflows/d.yml"

var readCases = []struct {
	name, path, text string
	want             []string
}{
	{"quotes and continuations", "d.sh", "ansible-playbook -i \\\n  'my hosts' \"x\".yml \\\n" +
		" -l web:\\!canary -e \"a=\\\"b\\\"\"\n",
		[]string{`[.] x.yml i=my hosts l=web:!canary e=a="b"`}},
	{"text is no command", "d.sh", "# ansible-playbook a.yml\necho ansible-playbook b.yml\ncat <<E\n" +
		"ansible-playbook c.yml\nE\npip install ansible -y\n" +
		"command -v ansible-playbook\ndocker run x ansible-playbook d.yml\nssh h ansible-playbook e.yml\n" +
		"sudo -H pip install ansible x\n", nil},
	{"wrappers", "d.sh", "sudo -u me -E ansible-playbook a.yml\nuv run --frozen ansible-playbook b.yml\n" +
		"timeout 5m ansible web -m ping\nbash -ec 'cd x && ansible-playbook d.yml'\n" +
		"for h in $(ansible db --list-hosts); do :; done\nsudo -u ansible ansible all\n" +
		"sudo -i ansible-playbook e.yml\n",
		[]string{"[.] a.yml", "[.] b.yml", "[.] on=web", "[x] d.yml", "[.] on=db lists", "[.] on=all", "[] e.yml"}},
	{"a wrapper's environment", "d.sh", "time env ANSIBLE_INVENTORY=h,g v/bin/ansible-playbook c.yml\n" +
		"ANSIBLE_INVENTORY=h sudo ansible all\n", []string{"[.] c.yml i=h i=g", "[.] on=all i=? ~ on=all i=h"}},
	{"other things named ansible", "d.sh", "sudo -u ansible ./refresh.sh\nuv run --with ansible ansible-lint\n" +
		"./ansible up\ntools/ansible-playbook x.yml\nansible() { :; }\nansible down\n", nil},
	{"programs that only get the name", "d.sh",
		"sudo -E echo ansible-playbook x.yml\nalias ansible=x\nansible up", nil},
	{"joined flags of a wrapper", "d.sh", "sudo -iu ansible ansible all\nsudo -EH ansible web",
		[]string{"[] on=all", "[.] on=web"}},
	{"an env that is an expression", workflowPath,
		"env: {L: a}\njobs: {a: {env: '${{ x }}', steps: [{run: ansible all -l $L}]}}", []string{"[.] on=all i=? l=?"}},
	{"variables", "d.sh", "A='-i hosts -b'\nL=web\nansible-playbook $A x.yml -l \"$L:$1\" -e \"n=${N:-one}\" \"$@\"\n",
		[]string{"[.] x.yml i=hosts l=web:? e=n=? open ~ x.yml i=hosts l=web:? e=n=one open"}},
	{"variables that something else may set", "d.sh", "A=a B=b C=c D=d E=e F=f\nif t; then A=z; fi\nread -r B\n" +
		"f() { local C=z; D=z; }\nf\n((E++))\nansible-playbook x.yml -l $A,$B,$C,$D,$E,$F\n",
		[]string{"[.] x.yml l=?,?,?,?,?,f ~ x.yml l=?,b,c,d,e,f"}},
	{"a sourced function may set a variable", "d.sh", ". ./lib\nI=a\nsetup\nansible all -i $I\n",
		[]string{"[.] on=all i=? open-env ~ on=all i=a"}},
	{"a default may be any flag", "d.sh", "ansible all ${ARGS:--b}\n", []string{"[.] on=all open"}},
	{"a branch sees its own values", "d.sh",
		"case $1 in\na) I=a; ansible-playbook -i $I x.yml;;\nb) ansible-playbook -i $I x.yml;;\nesac\n",
		[]string{"[.] x.yml i=a", "[.] x.yml i=?"}},
	{"functions", "d.sh", "early() { ansible-playbook x.yml; }\ncd a\nlate() { ansible-playbook -i $I y.yml; }\n" +
		"I=h\nlate\n",
		[]string{"[] x.yml", "[a] y.yml i=h"}},
	{"a function that changes the folder", "d.sh", "f() { cd a; }\ncd /p\nf\nansible all\n", []string{"[] on=all"}},
	{"folders", "bin/d.sh", "ansible-playbook a.yml\n(cd sub; ansible-playbook b.yml)\n" +
		"cd \"$(dirname \"$0\")/..\" || exit\nansible-playbook c.yml\npushd x\nansible-playbook d.yml\npopd\n" +
		"ansible-playbook e.yml\ncd /p\nt && cd y && ansible-playbook f.yml\nansible-playbook g.yml\n",
		[]string{"[bin .] a.yml", "[bin/sub sub] b.yml", "[.] c.yml", "[x] d.yml", "[] e.yml", "[y] f.yml",
			"[] g.yml"}},
	{"a script's own folder", "bin/d",
		"#!/usr/bin/env bash\nD=\"$(cd \"$(dirname \"${BASH_SOURCE[0]}\")\" && pwd)\"\ncd $X\n" +
			"ansible-playbook $D/x.yml\n",
		[]string{"[] /p/bin/x.yml"}},
	{"another language", "bin/d", "#!/usr/bin/python\nansible-playbook x.yml\n", nil},
	{"environment", "d.sh", "ANSIBLE_INVENTORY=a\nansible all\nexport ANSIBLE_INVENTORY\nansible web\n" +
		"ansible db -i b\n" +
		". v/bin/activate\nansible x\n", []string{"[.] on=all i=?", "[.] on=web i=a", "[.] on=db i=b", "[.] on=x i=a"}},
	{"bytes that are not UTF-8", "d.sh", "# caf\xe9\nansible web\n", []string{"[.] on=web"}},

	{"make", "a/Makefile", "RUN = ansible-playbook \\\n  -i $(INV) # why\nINV := hosts\nL ?= web\nTWO = a\nTWO = b\n" +
		"SELF = $(SELF)\nT = z\nt: T = a\nt:\n\t@$(RUN) x.yml -l $(L)\n\n\t-cd b && \\\n" +
		"\t  ansible-playbook y.yml -l $(TWO),$(T),$(SELF),$$X,$(shell a $(B))\n" +
		"\tansible-playbook $(CURDIR)/z.yml $(ARGS)\n",
		[]string{
			"[a] x.yml i=hosts l=? ~ x.yml i=hosts l=web", "[a/b] y.yml l=?,?,?,?,? ~ y.yml l=?,z,?,?,?",
			"[a] /p/a/z.yml open",
		}},
	{"make with an include", "Makefile", "I = a\n-include more.mk\nt:\n\tansible all -i $(I)\n\tansible all -i b\n",
		[]string{"[.] on=all i=? open-env ~ on=all i=a", "[.] on=all i=b open-env"}},
	{"make in one shell", "Makefile", ".ONESHELL:\nexport ANSIBLE_INVENTORY = h\ndefine HELP\n" +
		"\tansible-playbook no.yml\n" +
		"endef\nt:\n\tcd a\n\tansible-playbook x.yml\nu: ; ansible web\n", []string{"[a] x.yml i=h", "[.] on=web i=h"}},
	{"make exports for one target", "Makefile", "t: export ANSIBLE_INVENTORY = h\nt:\n\tansible web\n",
		[]string{"[.] on=web open-env"}},
	{"just", "justfile", "inv := 'hosts'\nhost := \"a\"\nexport ANSIBLE_INVENTORY := 'h'\n\n" +
		"run host='x:y' *args:\n  @ansible-playbook -i {{ inv }} \\\n    x.yml -l {{host}} {{args}}\n\n" +
		"[working-directory: 'a']\nb:\n  #!/bin/bash\n  cd b\n  ansible-playbook y.yml\n\n" +
		"c:\n  #!/usr/bin/env python\n  ansible-playbook z.yml\n",
		[]string{"[.] x.yml i=hosts l=? open", "[a/b] y.yml i=h"}},
	{"tox", "tox.ini", "[testenv]\nchangedir = {toxinidir}/t\nsetenv =\n  I = hosts\n  a: J = x\ncommands =\n" +
		"  a,b: ansible-playbook -i {env:I} \\\n    {toxinidir}/x.yml -l {env:J:y} {posargs}\n" +
		"[testenv:b]\ncommands = {envbindir}/ansible 'a b':&c|d # why\n",
		[]string{"[t] /p/x.yml i=hosts l=? open", "[t] on=a b:&c|d"}},
	{"tox environments inherit commands", "tox.ini", "[testenv]\nsetenv = I = a\ncommands = ansible web -l {env:I}\n" +
		"[testenv:b]\nchange_dir = t\nset_env = ANSIBLE_INVENTORY = h\n" +
		"[testenv:c]\nchange_dir = u\nsetenv = J = c\ncommands = ansible db -i {env:J}\n",
		[]string{"[] on=web l=? open-env ~ on=web l=a", "[u] on=db i=c open-env"}},
	{"workflow", workflowPath, `on: push
env: {INV: hosts}
jobs:
  a:
    defaults: {run: {working-directory: ops}}
    steps:
      - uses: actions/checkout@v4
      - run: |
          ansible-playbook -i ${{ env.INV }} x.yml \
            -l "web:${{ inputs.limit }}"
      - run: >
          ansible-playbook
          y.yml
        working-directory: .
        env: {ANSIBLE_CONFIG: c.cfg, ANSIBLE_INVENTORY: "${{ github.workspace }}/h"}
      - {run: ansible-playbook no.yml, shell: python}
      - run: echo "INV=x" >> $GITHUB_ENV
      - run: ansible-playbook -i $INV z.yml
`, []string{"[ops] x.yml i=hosts l=web:? open-env", "[.] y.yml i=/p/h", "[ops] z.yml i=? open-env ~ z.yml i=hosts"}},
	{"a checkout into a folder", workflowPath, `jobs:
  a:
    steps:
      - {uses: actions/checkout@v4, with: {path: src}}
      - {uses: actions/checkout@v4, with: {repository: other/tools}}
      - run: cd src/ops && ansible-playbook a.yml -i $GITHUB_WORKSPACE/src/hosts
      - run: ansible-playbook src/b.yml -i hosts -e @src/v.yml
  b:
    steps:
      - {uses: actions/checkout@v4, with: {path: "${{ inputs.dir }}"}}
      - run: ansible-playbook c.yml
`, []string{"[ops] a.yml i=/p/hosts", "[] /p/b.yml i=? e=@/p/v.yml", "[] c.yml"}},
	{"the playbook action", workflowPath, `jobs:
  a:
    steps:
      - uses: dawidd6/action-ansible-playbook@v4
        with:
          playbook: a.yml b.yml
          directory: ops
          options: |
            --inventory hosts
            --limit web:&db -e "a=1 b=${{ inputs.b }}"
      - uses: dawidd6/action-ansible-playbook@v4
        with: {playbook: c.yml, inventory: "[web]"}
`, []string{"[ops] a.yml b.yml i=hosts l=web:&db e=a=1 b=?", "[.] c.yml i=?"}},
	{"gitlab", ".gitlab-ci.yml", `spec:
  inputs: {a: {}}
---
variables: {INV: "inv/$STAGE", STAGE: prod, ASK: {value: a, description: b}, L: web}
.enter:
  before_script: [cd ops]
deploy:
  script:
    - !reference [.enter, before_script]
    - ansible-playbook -i $INV x.yml -l $ASK
.template: {script: ansible-playbook y.yml}
many: {script: [ansible all -l $L], parallel: {matrix: [{L: [a, b]}]}}
far: {script: [!reference [.elsewhere, script], ansible web]}
`, []string{"[ops] x.yml i=inv/prod l=?", "[] y.yml open-env", "[.] on=all l=? ~ on=all l=web", "[] on=web open-env"}},
	{"gitlab jobs choose what they inherit", ".gitlab-ci.yml", `variables: {INV: a}
default: {before_script: [cd ops]}
a: {script: ansible web}
b: {inherit: {default: false, variables: false}, script: ansible db -i $INV}
`, []string{"[ops] on=web", "[] on=db i=? open-env ~ on=db i=a"}},
	{"gitlab templates that stay in the root", ".gitlab-ci.yml",
		".t: {before_script: [make]}\na: {extends: [.t], script: ansible web}\n", []string{"[.] on=web open-env"}},
	{"gitlab takes before_script from the one job that is extended", ".gitlab-ci.yml",
		".t: {before_script: [cd ops]}\na: {extends: .t, script: ansible web}\n", []string{"[ops] on=web"}},
}

func TestRead(t *testing.T) {
	for _, tc := range readCases {
		for form, text := range map[string]string{
			"clean": tc.text, "CRLF": strings.ReplaceAll(tc.text, "\n", "\r\n"),
			"CR":  strings.ReplaceAll(tc.text, "\n", "\r"),
			"BOM": source.BOM + tc.text, "no final newline": strings.TrimSuffix(tc.text, "\n"),
		} {
			commands, err := read(tc.path, text)
			var got []string
			for _, c := range commands {
				got = append(got, describe(c))
				if !strings.HasSuffix(c.Span.Text(), string(c.Program)) {
					t.Errorf("%s, %s: the command is placed at %q", tc.name, form, c.Span.Text())
				}
			}
			if diff := cmp.Diff(tc.want, got); diff != "" || err != nil {
				t.Errorf("%s, %s: %v\n%s", tc.name, form, err, diff)
				break
			}
		}
	}
}

func TestGitLabIncludes(t *testing.T) {
	for text, want := range map[string]string{
		"include: ci/a.yml":           "ci/a.yml",
		"include: {local: /ci/*.yml}": "ci/*.yml",
		"include: [a.yml, {local: b.yml}, {project: p, file: c.yml}, 'https://example.com/d.yml']": "a.yml b.yml",
		"job: {script: include}": "",
	} {
		if got := strings.Join(GitLabIncludes(source.NewFile(GitLabFile, text)), " "); got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

func TestTermsPointAtTheirText(t *testing.T) {
	for _, tc := range []struct{ path, text, want string }{
		{"d.sh", "L='web:!canary'\nansible-playbook x.yml -l \"$L\"", "d.sh:1:9"},
		{"d.sh", `ansible-playbook x.yml --limit=$1:\!canary`, "d.sh:1:37"},
		{"Makefile", "L = web:!canary\na:\n\tansible-playbook x.yml -l '$(L)'", "Makefile:1:10"},
		{workflowPath, "jobs:\n a:\n  steps:\n  - run: |\n     echo ${{ a }}\n" +
			"     ansible-playbook x.yml -l 'web:!canary'", workflowPath + ":6:38"},
		{".gitlab-ci.yml", "a:\n script: \"ansible-playbook x.yml -l \\\"web,!canary\\\"\"", ".gitlab-ci.yml:2:44"},
	} {
		commands, _ := read(tc.path, tc.text)
		span := commands[0].Limit.Terms(release.Newest)[1].Word.Span()
		if span.Label(root) != tc.want || span.Text() != "canary" {
			t.Errorf("%s: got %q at %s, want %s", tc.text, span.Text(), span.Label(root), tc.want)
		}
	}
}

func TestWhereTheRepositoryLiesChangesNothing(t *testing.T) {
	dir := filepath.Join(root, "my (old) $copy, *")
	for name, text := range map[string]string{
		"Makefile": "a:\n\tansible-playbook $(CURDIR)/x.yml",
		"d.sh":     "cd $(dirname $0)\nD=$(pwd)\nansible-playbook $D/x.yml",
		"tox.ini":  "[testenv]\ncommands = ansible-playbook {toxinidir}/x.yml",
	} {
		commands, err := Read(source.NewFile(filepath.Join(dir, name), text), dir)
		if err != nil || len(commands) != 1 || len(commands[0].Playbooks) != 1 {
			t.Fatalf("%s: got %v, %v", name, commands, err)
		}
		if path, _ := commands[0].Playbooks[0].Path(root); path != filepath.Join(dir, "x.yml") {
			t.Errorf("%s: got %q", name, path)
		}
	}
}

func TestWhatALineMayWrite(t *testing.T) {
	for _, tc := range []struct {
		line, path string
		want       bool
	}{
		{"terraform output > made.ini", "made.ini", true},
		{"gen --out=inv/hosts", "inv/hosts", true},
		{"cp -r inv/sample inv/mine", "inv/mine/hosts", true},
		{"cp -r inv/sample inv/mine", "inv/sample/hosts", false},
		{"echo x | tee -a inv/extra", "inv", true},
		{"git clone https://example.com/tools.git", "tools/site.yml", true},
		{"cat hosts; ansible-lint hosts", "hosts", false},
		{"pip install ansible", "ansible/hosts", false},
		{"gen >/dev/null --log /dev/null", "inv/dev", false},
		{"echo x >>/etc/hosts; sed -i s/a/b/ /etc/hosts", "hosts", false},
		{"echo x >etc/hosts", "etc/hosts", true},

		{"ssh h ansible-playbook -i hosts site.yml", "hosts", false},
		{"ssh h ansible-playbook -i hosts site.yml", "site.yml", false},
		{"ssh h sudo -u ansible /v/bin/ansible-playbook -i hosts site.yml", "hosts", false},
		{"sudo -E tee hosts", "hosts", true},
		{"docker run ansible ansible-playbook --inventory=hosts site.yml", "hosts", false},
		{`ssh h "cd /x && ansible-playbook -i 'hosts' site.yml"`, "hosts", false},
		{"su -c 'ansible web -i hosts -m ping'", "hosts", false},
		{"sudo -u me ansible-playbook -i hosts site.yml", "hosts", false},
		{"ssh h 'gen hosts; ansible-playbook -i hosts site.yml'", "hosts", true},
		{"ssh h 'ansible-playbook -i hosts site.yml >hosts'", "hosts", true},
		{"ssh h ansible-playbook site.yml '&&' gen hosts", "hosts", true},
		{"ssh h ansible-playbook -i hosts site.yml -e out=hosts", "hosts", true},
		{"docker run -v ./hosts:/h x ansible-playbook -i /h site.yml", "hosts", true},
		{"docker run x cat hosts", "hosts", true},
		{"gen --format ansible hosts", "hosts", true},
		{"sed -e s/root/ansible -i hosts", "hosts", true},
	} {
		commands, _ := read("d.sh", "ansible all\n"+tc.line+"\n")
		if at, got := commands[0].Writer(tc.path); got != tc.want || got && at.From().Line != 2 {
			t.Errorf("%s: Writer(%s) = line %d, %t", tc.line, tc.path, at.From().Line, got)
		}
	}
}

func TestTheWriterIsPlacedAtItsLine(t *testing.T) {
	for _, tc := range []struct {
		path, text string
		want       int
	}{
		{"d.sh", "G=gen F=hosts\nansible all\nsudo $G $F\ngen hosts", 3},
		{"d.sh", "ansible all\nlook hosts\ngen >hosts", 3},
		{"Makefile", "a:\n\tansible all\ninv/hosts:\n\tgen", 3},
		{workflowPath, "jobs:\n a:\n  steps:\n  - run: ansible all\n  - uses: a/b\n    with: {file: hosts}", 6},
		{".gitlab-ci.yml", "a:\n script: ansible all\n artifacts:\n  paths: [hosts]", 4},
	} {
		commands, _ := read(tc.path, tc.text)
		if at, _ := commands[0].Writer("hosts"); at.From().Line != tc.want {
			t.Errorf("%q: got line %d, want %d", tc.text, at.From().Line, tc.want)
		}
	}
}

func TestWhatCannotBeReadIsSaid(t *testing.T) {
	var bomb strings.Builder
	bomb.WriteString("A0 = ansible-playbook\n")
	for c := 'A'; c < 'Z'; c++ {
		bomb.WriteString(string(c+1) + "0 = " + strings.Repeat("$("+string(c)+"0)", 9) + "\n")
	}
	for _, tc := range []struct{ path, text, want string }{
		{"d.sh", "true\nansible-playbook 'x.yml\n", "line 2 does not parse"},
		{"d.sh", "ansible-playbook x.yml\n" + strings.Repeat("#", maxSize), "limit"},
		{"Makefile", bomb.String() + "a:\n\t$(Z0)\n", "limit"},
	} {
		if _, err := read(tc.path, tc.text); err == nil || !strings.Contains(err.Error(), tc.want) {
			t.Errorf("%.40q: got %v, want %q", tc.text, err, tc.want)
		}
	}
}

func FuzzRead(f *testing.F) {
	paths := []string{"d.sh", "Makefile", "justfile", "tox.ini", workflowPath, ".gitlab-ci.yml"}
	for _, tc := range readCases {
		f.Add(tc.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, path := range paths {
			commands, _ := read(path, text)
			for _, c := range commands {
				for _, term := range append(c.Limit.Terms(release.Newest), c.Pattern.Terms(release.Newest)...) {
					if span := term.Word.Span(); span.Start > span.End || span.End > len(text) {
						t.Errorf("%s: term %q is at %d to %d", path, term.Text, span.Start, span.End)
					}
				}
			}
		}
	})
}

func FuzzParseArgs(f *testing.F) {
	f.Add("-bKi hosts --lim=a -- x.yml")
	f.Fuzz(func(t *testing.T, line string) {
		args, _ := ParseArgs(Playbook, Typed(strings.Split(line, " ")))
		if span := args.Limit.Span(); span.Text() != args.Limit.Text {
			t.Errorf("the limit %q is placed at %q", args.Limit.Text, span.Text())
		}
	})
}
