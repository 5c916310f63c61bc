package rules

import (
	"fmt"
	"strings"
	"sync"
	"unicode"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/workspace/convention"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

var commentedVariable = &Rule{
	Name: "commented-variable",
	Doc: Doc{
		Summary: "A host's line has a value after a `#`, and the code reads that variable.",
		Why: "Ansible ignores the rest of the line. Samples often show optional variables this way, and it is easy " +
			"to fill in the value and leave the `#`.",
		Wrong: `-- inventory/hosts.ini --
[web]
web1 ansible_host=192.0.2.1  # ip=198.51.100.1
-- site.yml --
- hosts: web
  tasks:
    - debug: {msg: "{{ ip | default('any') }}"}
`,
		Right: `-- inventory/hosts.ini --
[web]
web1 ansible_host=192.0.2.1 ip=198.51.100.1
-- site.yml --
- hosts: web
  tasks:
    - debug: {msg: "{{ ip | default('any') }}"}
`,
		Limits: "The comment must contain only `name=value` words. A value that is also in the project's sample is " +
			"not reported, and neither is a variable that the host also sets outside the comment.",
	},
	run: func(p *pass) {
		for _, inv := range p.Inventories {
			p.checkCommented(inv)
		}
	},
}

func (p *pass) checkCommented(inv *project.Inventory) {
	index, samples := p.reads(), sync.OnceValue(p.sampleAssignments)
	readAt, places := map[string]source.Span{}, map[string]int{}
	var first inventory.CommentedVar
	for i, v := range inv.CommentedVars() {
		if i == 0 || v.Host != first.Host {
			first = v
		}
		at, isKnown := readAt[v.Name]
		if !isKnown && !strings.HasPrefix(v.Name, "ansible_") {
			read, _ := index.FirstPlace(v.Name)
			at, readAt[v.Name] = read.Span, read.Span
		}
		if at.File == nil || places[v.Name] == convention.SampledHosts || samples().has(v, first) {
			continue
		}
		if _, isSet := p.ownVar(inv, v.Host, v.Name); isSet {
			continue
		}
		places[v.Name]++
		p.report(diag.Finding{
			Grounds: diag.Grounds{Certainty: diag.Likely, Evidence: inv.Evidence},
			Span:    v.Key, Name: v.Name, Inventories: inventoryNames(inv),
			Cause:   fmt.Sprint(p.rule.Name, " ", inv.Name, " ", v.Name),
			Message: fmt.Sprintf(`the variable %q is after a "#", so the host does not get it`, v.Name),
			Details: lines(`remove the "#" to use the value, or delete the comment`),
			Related: []diag.Related{{Span: at, Message: v.Name + " is read here"}},
		})
	}
}

// assignments is a set of name=value words. It stores each word both whole and without its trailing digits.
type assignments struct{ whole, unnumbered map[string]bool }

func unnumbered(word string) string { return strings.TrimRight(word, "0123456789") }

// has reports whether a sample has a variable's value. If the comment's first variable matches the sample, the others
// may differ in their trailing number, because an earlier release may have had a longer sample.
func (a assignments) has(v, first inventory.CommentedVar) bool {
	word := v.Name + "=" + v.Text
	return a.whole[word] || a.whole[first.Name+"="+first.Text] && a.unnumbered[unnumbered(word)]
}

// sampleAssignments returns the name=value words in the project's samples, including those in comments.
func (p *pass) sampleAssignments() assignments {
	found := assignments{map[string]bool{}, map[string]bool{}}
	unquote := strings.NewReplacer(`"`, "", "'", "")
	for _, file := range p.reads().Samples() {
		isSeparator := func(r rune) bool { return r == '#' || unicode.IsSpace(r) }
		for word := range strings.FieldsFuncSeq(file.Text, isSeparator) {
			if strings.Contains(word, "=") {
				word = unquote.Replace(word)
				found.whole[word], found.unnumbered[unnumbered(word)] = true, true
			}
		}
	}
	return found
}
