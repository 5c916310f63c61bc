package playbook

import (
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/base/closure"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
)

// maxAliasDepth limits a chain of variables that each only refer to the next.
const maxAliasDepth = 8

// Index holds the definitions and uses in all of a project's files, whatever their scope or order.
type Index struct {
	// Needs lists the needs of all lookups. A run uses them to skip code that cannot fail.
	Needs []Need

	uses    map[*File][]*Use
	defined map[string][]*Var
	readers map[string][]definition
	needIDs map[Need]NeedID
	// lookups are the needs of code that fails without them, and tests those of all code that asks about a group.
	lookups, tests needTable
	// upToTasks is lookups with placeholders for what the vars of tasks need. taskVars are their names, in that order.
	upToTasks     needTable
	taskVars      []string
	taskNeeds     memo.Map[*Task, Needs]
	templateNeeds memo.Map[*File, Needs]
	dataNeeds     memo.Map[*Data, Needs]
	taskVarsRead  *closure.Graph[string, string]
}

// NewIndex indexes files.
func NewIndex(files []*File) *Index {
	definitions := 0
	for _, file := range files {
		definitions += len(file.Defines)
	}
	x := &Index{
		uses:    make(map[*File][]*Use, len(files)),
		defined: make(map[string][]*Var, definitions),
		needIDs: map[Need]NeedID{},
	}
	x.lookups = needTable{Index: x, needOf: lookupNeed}
	x.tests = needTable{Index: x, needOf: testNeed}
	x.taskVarsRead = closure.New(x.expandTaskVars)
	x.number(Need{})
	var withUses []definition
	memo.Together(func() { x.findUses(files) }, func() { x.readers, withUses = findReaders(files, definitions) })
	x.spreadNeeds(withUses)
	return x
}

// findUses indexes the definitions, and then resolves the uses through them.
func (x *Index) findUses(files []*File) {
	for _, file := range files {
		for _, v := range file.Defines {
			x.defined[v.Name] = append(x.defined[v.Name], v)
		}
	}
	for _, file := range files {
		x.uses[file] = x.resolve(file.Uses)
		for _, use := range x.uses[file] {
			if minHosts, ok := lookupNeed(use); ok {
				x.number(Need{use.Name, minHosts})
			}
			if minHosts, ok := testNeed(use); ok {
				x.number(Need{use.Name, minHosts})
			}
		}
	}
}

// Uses returns a file's uses. A use of a variable is followed by one for each name that the variable may hold,
// placed where that name is written.
func (x *Index) Uses(file *File) []*Use { return x.uses[file] }

// Defines reports whether any file defines a variable.
func (x *Index) Defines(variable string) bool { return len(x.defined[variable]) > 0 }

// Definitions returns a variable's definitions in all files. Callers must not change them.
func (x *Index) Definitions(variable string) []*Var { return x.defined[variable] }

// Redefines reports whether a variable has more than one definition.
func (x *Index) Redefines(variable string) bool { return len(x.defined[variable]) > 1 }

func (x *Index) resolve(uses []*Use) []*Use {
	if !slices.ContainsFunc(uses, func(use *Use) bool { return use.Var != "" }) {
		return uses
	}
	var resolved []*Use
	for _, use := range uses {
		resolved = append(resolved, use)
		if use.Var == "" || use.Default && use.Kind != Term {
			continue
		}
		names, _ := x.literals(use.Var, maxAliasDepth)
		for _, name := range names {
			if use.Kind != Term {
				resolved = append(resolved, use.named(name))
				continue
			}
			for _, term := range termUses([]piece{{text: name}}) {
				term.Var, term.Play, term.site, term.Via = use.Var, use.Play, use.site, use.Span
				term.Term.Op = max(term.Term.Op, use.Term.Op)
				resolved = append(resolved, term)
			}
		}
	}
	return resolved
}

// literals returns the strings that a variable is set to, alone or in a list, and whether it has no other values.
func (x *Index) literals(variable string, depth int) (names []Snippet, all bool) {
	all = x.Defines(variable) && depth > 0
	for _, v := range x.defined[variable] {
		all = all && v.Data != nil
		for _, item := range v.Data.Items() {
			pieces := piecesOf(item)
			if len(pieces) != 1 || depth == 0 {
				all = false
				continue
			}
			p := pieces[0]
			if (!p.hole || p.hasFallback) && p.text.Source != "" {
				names = append(names, p.text)
			}
			if p.hole && p.variable != "" && p.variable != variable && len(x.defined[variable]) <= depth {
				more, known := x.literals(p.variable, depth-1)
				names, all = append(names, more...), all && known
			} else if p.hole {
				all = false
			}
		}
	}
	return names, all
}
