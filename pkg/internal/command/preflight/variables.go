package preflight

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/invcheck/invcheck/pkg/internal/ansible/pattern"
	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
	"github.com/invcheck/invcheck/pkg/internal/eval/reads"
)

// environment answers the run's env lookups, and notes which variables they ask for.
type environment struct {
	lookup func(name string) (string, bool)
	mu     sync.Mutex
	asked  []string
}

func (e *environment) get(name string) (string, bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if !slices.Contains(e.asked, name) {
		e.asked = append(e.asked, name)
	}
	return e.lookup(name)
}

// askedBy returns the variables that evaluate looks up. Nothing else may evaluate the run meanwhile.
func (e *environment) askedBy(evaluate func()) []string {
	e.asked = nil
	evaluate()
	return slices.Clone(e.asked)
}

// checkHostsVariables fails for a play whose hosts read a variable that nobody gives, or an environment variable
// that matches nothing.
func (k *checker) checkHostsVariables() {
	for _, play := range k.run.Plays {
		var unset []string
		var stops bool
		asked := k.env.askedBy(func() { unset, stops = play.UnsetInPattern() })
		if stops && len(unset) > 0 && !k.mayHaveUnreadVars(play) {
			k.failf("%s: the play's hosts need the variable %s, which is not set; pass it with -e",
				k.place(play.Play.Hosts.Span()), diag.List(unset))
			k.dropFindings(func(f diag.Finding) bool { return f.Span == play.Play.Hosts.Span() })
		}
		if len(asked) == 0 && play.HasBlankPattern() && !k.mayHaveUnreadVars(play) {
			k.failf("%s: the play's hosts are an empty string, which Ansible refuses", k.place(play.Play.Hosts.Span()))
		}
		for _, name := range asked {
			k.checkEnvironmentTerms(play, name)
		}
	}
}

// mayHaveUnreadVars reports whether a play's own keywords may see variables that were not read.
func (k *checker) mayHaveUnreadVars(play *flow.Play) bool {
	isUnread := func(file *playbook.File) bool { return file.Problem != "" }
	return k.hasUnreadVars || slices.ContainsFunc(play.Body.VarsFiles, func(choice playbook.VarsChoice) bool {
		return len(choice.Files) == 0 || slices.ContainsFunc(choice.Files, isUnread)
	}) || slices.ContainsFunc(play.Body.Public, func(role playbook.PublicRole) bool {
		return slices.ContainsFunc(slices.Concat(role.DefaultsFiles(), role.VarsFiles()), isUnread)
	}) || slices.ContainsFunc(play.Body.Steps, func(step *playbook.Step) bool {
		return step.Unread != nil && step.Unread.Kind == playbook.UnreadRole && !step.IsUnderInclude()
	})
}

func (k *checker) checkEnvironmentTerms(play *flow.Play, variable string) {
	value, _ := k.env.lookup(variable)
	if value == "" && len(play.Terms) == 0 {
		k.failf("%s: the play's hosts come from $%s, which is empty or not set",
			k.place(play.Play.Hosts.Span()), variable)
	}
	supplied := pattern.ParseAs(k.run.Inventory.Release(), value)
	for _, term := range play.Terms {
		isSupplied := func(part pattern.Term) bool { return strings.Contains(term.Name, part.Name) }
		isLiteral := term.Use != nil && term.Use.Name == term.Name
		if !term.Vague && !isLiteral && slices.ContainsFunc(supplied, isSupplied) {
			k.checkTerm("$"+variable, term.Term)
			k.checkTargetInLimit("$"+variable, play, term)
		}
	}
}

// checkExtraVarNames looks for a name in -e that nothing reads, beside a look-alike that the run does read.
// It fails if nothing but a default sets that one, and otherwise warns.
func (k *checker) checkExtraVarNames() {
	given := k.extraVarNames()
	if len(given) == 0 || k.hasUnreadVars {
		return
	}
	index, unsetInHosts := reads.Of(k.Projects[0]), k.unsetInHosts()
	for _, name := range given {
		if k.isInput(name) || strings.HasPrefix(name, "ansible_") {
			continue
		}
		alikes := lists.Keep(index.LookAlikes(name), func(alike string) bool {
			return k.run.ExtraVars[alike] == nil && (unsetInHosts[alike] || k.isInput(alike))
		})
		if i := slices.IndexFunc(alikes, func(alike string) bool { return unsetInHosts[alike] }); i >= 0 {
			k.failf("-e %s: nothing reads this value, and the hosts of a play read %q, which is not set",
				name, alikes[i])
			continue
		}
		isHyphenated := strings.Contains(name, "-") && slices.Contains(alikes, strings.ReplaceAll(name, "-", "_"))
		if len(alikes) == 0 || reads.LacksCode(k.run.Program) || !index.IsOnlyReadDirectly(name) && !isHyphenated {
			continue
		}
		message := fmt.Sprintf("-e %s: nothing reads this value; did you mean %q?", name, alikes[0])
		// A file of variables often serves several playbooks.
		v := k.run.ExtraVars[name]
		if isInFile := v != nil && k.Tree.IsFile(v.Span().Path()); isInFile || k.isSetElsewhere(alikes[0]) {
			k.warnings = append(k.warnings, message)
		} else {
			k.failf("%s", message)
		}
	}
}

var hyphenatedName = memo.Regexp(`(?:^|\s)(\w+(?:-\w+)+)=`)

// extraVarNames returns the names in -e, even those with a hyphen, which Ansible accepts and no template can read.
func (k *checker) extraVarNames() []string {
	names := slices.Sorted(maps.Keys(k.run.ExtraVars))
	for _, words := range k.Request.ExtraVars {
		for _, match := range hyphenatedName().FindAllStringSubmatch(words, -1) {
			names = append(names, match[1])
		}
	}
	return names
}

// checkIgnoredWords fails for a word in -e that Ansible ignores and that was meant to choose the hosts of a play:
// the name of the variable, as in "node: w1", or one more host after its value, as in "node=w1 w2".
func (k *checker) checkIgnoredWords() {
	if len(k.ignoredWords) == 0 || k.hasUnreadVars {
		return
	}
	unsetInHosts, givesHosts := k.unsetInHosts(), map[string]bool{}
	for _, given := range k.run.GivenTerms() {
		givesHosts[given.Var] = true
	}
	for _, word := range k.ignoredWords {
		name, _, _ := strings.Cut(word.Text, ":")
		if unsetInHosts[name] && word.After == "" {
			k.failf("-e: the hosts of a play read %q, which is not set; write %s=VALUE, with no spaces", name, name)
		} else if host := strings.Trim(word.Text, ","); givesHosts[word.After] && k.run.Inventory.HasHost(host) {
			k.failf("-e: Ansible ignores the host %q after a space; join hosts with commas alone", host)
		}
	}
}

// unsetInHosts returns the variables that the hosts of some play read and find unset.
func (k *checker) unsetInHosts() map[string]bool {
	names := map[string]bool{}
	for _, play := range k.run.Plays {
		unset, _ := play.UnsetInPattern()
		for _, name := range unset {
			names[name] = true
		}
	}
	return names
}

// isInput reports whether the run reads a variable that a user may give. The result of a task is not one.
func (k *checker) isInput(name string) bool {
	_, isRead := reads.Of(k.Projects[0]).FirstPlace(name)
	registers := func(step *playbook.Step) bool { return step.Task.Kind != playbook.SetFact }
	return isRead && !slices.ContainsFunc(k.run.Plays, func(play *flow.Play) bool {
		return slices.ContainsFunc(play.Body.Facts[name], registers)
	})
}

// isSetElsewhere reports whether the inventory or the code gives a variable a value, other than a role's default.
func (k *checker) isSetElsewhere(name string) bool {
	p := k.Projects[0]
	index := reads.Of(p)
	if slices.ContainsFunc(index.Settings(k.run.Inventory), func(s reads.Setting) bool { return s.Name == name }) {
		return true
	}
	return slices.ContainsFunc(p.Files, func(file *playbook.File) bool {
		return slices.ContainsFunc(file.Defines, func(v *playbook.Var) bool {
			return v.Name == name && !slices.Contains(index.Defaults(name), v)
		})
	})
}
