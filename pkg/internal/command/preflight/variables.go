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
		for _, name := range asked {
			k.checkEnvironmentTerms(play, name)
		}
	}
}

func (k *checker) mayHaveUnreadVars(play *flow.Play) bool {
	return k.hasUnreadVars || slices.ContainsFunc(play.Body.VarsFiles, func(choice playbook.VarsChoice) bool {
		return len(choice.Files) == 0 ||
			slices.ContainsFunc(choice.Files, func(file *playbook.File) bool { return file.Problem != "" })
	})
}

func (k *checker) checkEnvironmentTerms(play *flow.Play, variable string) {
	value, _ := k.env.lookup(variable)
	if value == "" && len(play.Terms) == 0 {
		k.failf("%s: the play's hosts come from $%s, which is empty or not set",
			k.place(play.Play.Hosts.Span()), variable)
	}
	supplied := pattern.Parse(value)
	for _, term := range play.Terms {
		isSupplied := func(part pattern.Term) bool { return strings.Contains(term.Name, part.Name) }
		isLiteral := term.Use != nil && term.Use.Name == term.Name
		if !term.Vague && !isLiteral && slices.ContainsFunc(supplied, isSupplied) {
			k.checkTerm("$"+variable, term.Term)
		}
	}
}

// checkExtraVarNames looks for a name in -e that nothing reads, beside a look-alike that the run does read.
// It fails if nothing but a default sets that one, and otherwise warns.
func (k *checker) checkExtraVarNames() {
	if len(k.run.ExtraVars) == 0 || k.hasUnreadVars {
		return
	}
	index, unsetInHosts := reads.Of(k.Projects[0]), map[string]bool{}
	for _, play := range k.run.Plays {
		unset, _ := play.UnsetInPattern()
		for _, name := range unset {
			unsetInHosts[name] = true
		}
	}
	for _, name := range slices.Sorted(maps.Keys(k.run.ExtraVars)) {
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
		if len(alikes) == 0 || reads.LacksCode(k.run.Program) || !index.IsOnlyReadDirectly(name) {
			continue
		}
		message := fmt.Sprintf("-e %s: nothing reads this value; did you mean %q?", name, alikes[0])
		// A file of variables often serves several playbooks.
		if isInFile := k.Tree.IsFile(k.run.ExtraVars[name].Span().Path()); isInFile || k.isSetElsewhere(alikes[0]) {
			k.warnings = append(k.warnings, message)
		} else {
			k.failf("%s", message)
		}
	}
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
