package rewrite

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/syntax/jinja"
	"github.com/invcheck/invcheck/pkg/internal/syntax/yamlsrc"
)

func (j wordJudge) inYAML(code *codeFile, at source.Span) judgement {
	worst := inProse
	for _, s := range code.outline.at(at) {
		var found judgement
		if e := code.bySlot[s]; e != nil {
			found = j.inExpression(e, at)
		} else {
			found = j.inText(s, at)
		}
		if found.meaning > worst.meaning {
			worst = found
		}
	}
	return worst
}

func (j wordJudge) inTemplate(code *codeFile, at source.Span) judgement {
	if j.sources()[j.w.Tree.Real(at.Path())] != nil && !commentBefore().MatchString(lineBefore(at)) && !isInPath(at) {
		return j.unknown("in a template of an inventory")
	}
	if len(code.expressions) == 0 {
		return j.inText(slot{kind: argumentSlot}, at)
	}
	return j.inExpression(code.expressions[0], at)
}

var (
	// likeInventory is a line that a task or a template writes into an inventory or a playbook.
	likeInventory = memo.Regexp(`(^|[\s"'=]|\\n)\[$|\b(hosts|limit|inventory\w*)\s*[:=]`)
	// namesVariable is one of Ansible's variables that hold names.
	namesVariable = memo.Regexp(`\b(groups|group_names|ansible_limit|ansible_play_name|inventory_hostnames)\b`)
	hostsVariable = memo.Regexp(`\b(hostvars|inventory_hostname\w*|ansible_play_\w+|play_hosts)\b`)
)

// inText judges a word outside any Jinja tag.
func (j wordJudge) inText(s slot, at source.Span) judgement {
	before := lineBefore(at)
	switch s.kind {
	case messageSlot:
		if s.key == "name" && j.becomesName(s, "ansible_play_name") {
			return j.unknown("since the name of a play is used as the name of a " + j.Noun())
		}
		return inProse
	case otherSlot:
		if j.becomesName(s, "role_name", "ansible_role_name") {
			return j.unknown("since the name of a role is used as the name of a " + j.Noun())
		}
		return otherThing
	case valueSlot:
		return j.inValue(s, at)
	case argumentSlot:
		switch {
		case commentBefore().MatchString(before):
			return inProse
		case runsAnsible().MatchString(before) || s.node != nil && runsAnsible().MatchString(s.node.Text):
			return j.inScript(at)
		case likeInventory().MatchString(before) && !isInPath(at) && (s.node == nil || s.node.Text != at.Text()):
			return j.unknown("in text that may become an inventory or a playbook")
		case j.namesInventoryFile(s.args):
			return j.unknown("in a task that reads or writes the inventory's files")
		}
		return otherThing
	case unknownSlot, conditionSlot, targetSlot:
	}
	return j.unknown("")
}

// becomesName reports whether a slot is just the old name, and one of the variables is used as a name.
func (j wordJudge) becomesName(s slot, variables ...string) bool {
	isName := func(name string) bool { return j.flowsOf(j.Subject).names[variable{name: name}] }
	return s.node != nil && s.node.Text == j.Old && slices.ContainsFunc(variables, isName)
}

// namesInventoryFile reports whether one of a module's arguments is a source of an inventory, or a folder of variables.
func (j wordJudge) namesInventoryFile(args *yamlsrc.Node) bool {
	if args == nil {
		return false
	}
	return j.holdsInventoryPath(args.Text) ||
		slices.ContainsFunc(args.Pairs, func(pair yamlsrc.Pair) bool { return j.holdsInventoryPath(pair.Value.Text) })
}

var (
	pathWord = memo.Regexp(`[\w./~-]+`)
	// systemPath is on the managed host, as /etc/hosts is.
	systemPath = memo.Regexp(`^/\w+/[\w.-]+$`)
)

func (j wordJudge) holdsInventoryPath(text string) bool {
	return slices.ContainsFunc(pathWord().FindAllString(text, -1), func(word string) bool {
		base := path.Base(word)
		isSource := !systemPath().MatchString(word) && j.sourceNames()[base]
		return isSource || base == j.VarsFolder() || word == "inventory_file"
	})
}

// findSourceNames returns the base names of the inventories' files.
func (f *finder) findSourceNames() map[string]bool {
	names := map[string]bool{}
	for file := range f.sources() {
		names[filepath.Base(file)] = true
	}
	return names
}

var (
	// hostsKey is a variable or a key whose name says that it picks hosts.
	hostsKey = memo.Regexp(`(?i)(^|_)(limit|pattern|hosts?|targets?|groups?|children|inventory)(_|$)`)
	// termBefore and termAfter stand around a whole value, or a term of a pattern.
	termBefore = memo.Regexp(`(^|[:,&!=\['"{-])\s*$`)
	termAfter  = memo.Regexp(`^\s*($|[:,\[\]'"}#])|^\s+\w+=`)
)

// inValue judges a word in the value of a variable.
func (j wordJudge) inValue(s slot, at source.Span) judgement {
	before := lineBefore(at)
	isTerm := termBefore().MatchString(before) && termAfter().MatchString(lineAfter(at))
	picksHosts := hostsKey().MatchString(s.key) && !strings.Contains(s.key, "security_group")
	isLoaded := j.file != nil || j.sources()[j.w.Tree.Real(at.Path())] != nil
	switch {
	case addressBefore().MatchString(before):
		return otherThing
	case j.flowsOf(j.Subject).names[s.variable]:
		return j.unknown(fmt.Sprintf("since %q is used as the name of a %s", s.variable.name, j.Noun()))
	case runsAnsible().MatchString(before) && j.text.kind != scriptFile && !strings.Contains(before, " -e"):
		return j.unknown("in a command")
	case !isTerm:
	case j.flowsOf(j.Subject).isOpaque && (isLoaded || j.text.kind == scriptFile):
		return j.unknown("since the code takes names from values that cannot be traced")
	case picksHosts && (!isLoaded || j.hasUnreadCode()):
		return j.unknown(fmt.Sprintf("since code that was not read may use %q", s.key))
	case isLoaded && j.hasUnreadCode() &&
		j.unreadRoles().get(j.flowsOf(j.Subject), s.variable, s.isAtTop(), map[variable]bool{}):
		return j.unknown(fmt.Sprintf("since a role that is not installed may get %q", s.variable.name))
	}
	return otherThing
}

var addressBefore = memo.Regexp(`\bansible_(ssh_)?host['"]?\s*[:=]\s*['"]?$`)

func (j wordJudge) inExpression(e *expression, at source.Span) judgement {
	if e.root == nil {
		return j.unknown("in a template that does not parse")
	}
	n := e.leafAt(at)
	switch n.(type) {
	case nil:
		return inProse
	case *jinja.Name:
		return otherThing
	case *jinja.Text:
		return j.inText(e.slot, at)
	}
	fate, operand := e.fateOf(n, j.kind()), e.operandAround(n)
	text := e.source(operand)
	isName := func(v variable) bool { return j.flowsOf(j.Subject).names[v] }
	switch {
	case fate.isName, namesVariable().MatchString(text), j.IsHost && hostsVariable().MatchString(text):
		return j.unknown("in an expression about groups or hosts")
	case slices.ContainsFunc(fate.variables, isName), j.flowsOf(j.Subject).readsName(e, operand):
		return j.unknown("in an expression whose variables are used as the name of a " + j.Noun())
	case j.flowsOf(j.Subject).isOpaque && !isInPath(at) && (len(fate.variables) > 0 || isArgument(e.parents[n])):
		return j.unknown("since the code takes names from values that cannot be traced")
	case isLookup(operand) && j.holdsInventoryPath(text):
		return j.unknown("in a lookup that reads the inventory's files")
	case fate.isPrinted:
		return inProse
	}
	return otherThing
}

// isArgument reports whether a literal with this parent may be passed to a macro.
func isArgument(parent jinja.Node) bool {
	_, isCall := parent.(*jinja.Call)
	_, isList := parent.(*jinja.List)
	return isCall || isList
}

// isLookup reports whether an expression calls a lookup plugin.
func isLookup(part jinja.Node) (found bool) {
	jinja.Walk(part, func(n jinja.Node) bool {
		_, _, ok := jinja.LookupOf(n)
		found = found || ok
		return !found
	})
	return found
}
