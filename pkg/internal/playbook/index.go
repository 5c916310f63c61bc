package playbook

import (
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/bitset"
	"github.com/invcheck/invcheck/pkg/internal/memo"
)

// maxAliasDepth bounds a chain of variables that each only name the next.
const maxAliasDepth = 8

// Need is what a lookup asks of an inventory. One with no Group stands for every lookup whose name is computed.
type Need struct {
	Group    string
	MinHosts int
}

// NeedID is a place in Index.Needs.
type NeedID int32

// Needs is a set of needs.
type Needs = bitset.Set[NeedID]

// Index is what a project's files say when taken together, without regard to scope or order.
type Index struct {
	// Needs are those of all lookups. They let a run pass over the code that cannot fail.
	Needs []Need

	uses    map[*File][]*Use
	defined map[string][]*Var
	needIDs map[Need]NeedID
	// readNeeds are the needs that reading a variable or rendering a template may bring.
	readNeeds map[string]Needs
	taskNeeds memo.Map[*Task, Needs]
}

// NewIndex indexes files.
func NewIndex(files []*File) *Index {
	x := &Index{uses: map[*File][]*Use{}, defined: map[string][]*Var{}, needIDs: map[Need]NeedID{}, readNeeds: map[string]Needs{}}
	x.number(Need{})
	for _, file := range files {
		for _, v := range file.Defines {
			x.defined[v.Name] = append(x.defined[v.Name], v)
		}
	}
	for _, file := range files {
		x.uses[file] = x.resolve(file.Uses)
		for _, use := range x.uses[file] {
			if use.Kind == Lookup || use.OrEmpty {
				x.number(Need{Group: use.Name, MinHosts: use.MinHosts})
			}
		}
	}
	x.spreadNeeds(files)
	return x
}

// Uses returns a file's uses. A use of a variable is followed by one for each name that the variable may hold,
// placed where that name is written.
func (x *Index) Uses(file *File) []*Use { return x.uses[file] }

// Defines tells whether any file defines a variable.
func (x *Index) Defines(variable string) bool { return len(x.defined[variable]) > 0 }

// Redefines tells whether a variable has more than one definition.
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

// literals returns the strings that a variable is given, alone or in a list, and whether it is given nothing else.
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

func (x *Index) number(need Need) {
	if _, ok := x.needIDs[need]; !ok && (need.Group != "" || len(x.Needs) == 0) {
		x.needIDs[need] = NeedID(len(x.Needs))
		x.Needs = append(x.Needs, need)
	}
}

// ownNeeds adds the needs of the lookups that are written in a text. An unknown need has the ID 0, as a computed one.
func (x *Index) ownNeeds(needs *Needs, t *Text) {
	for _, use := range t.Uses {
		if use.Kind != Lookup && !use.OrEmpty {
			continue
		}
		names, all := x.literals(use.Var, maxAliasDepth)
		if !all || use.Name != "" {
			needs.Add(x.needIDs[Need{use.Name, use.MinHosts}])
		}
		for _, name := range names {
			needs.Add(x.needIDs[Need{name.Source, use.MinHosts}])
		}
	}
}

// spreadNeeds hands each need on from the variable that holds the lookup to every variable that reads it.
func (x *Index) spreadNeeds(files []*File) {
	readers := map[string][]string{}
	var changed []string
	add := func(name string, t *Text) {
		var own Needs
		if x.ownNeeds(&own, t); !own.Empty() {
			x.readNeeds[name] = x.readNeeds[name].Or(own)
			changed = append(changed, name)
		}
		for _, read := range t.Reads {
			readers[read] = append(readers[read], name)
		}
	}
	for _, file := range files {
		if file.Template != nil {
			add(templateKey(file.Path), file.Template)
		}
		for _, v := range file.Defines {
			for _, t := range v.Data.texts() {
				if !v.settled {
					add(v.Name, t)
				}
			}
		}
	}
	for ; len(changed) > 0; changed = changed[1:] {
		needs := x.readNeeds[changed[0]]
		for _, reader := range readers[changed[0]] {
			if !needs.Without(x.readNeeds[reader]).Empty() {
				x.readNeeds[reader] = x.readNeeds[reader].Or(needs)
				changed = append(changed, reader)
			}
		}
	}
}

// TextNeeds returns all that some texts may need, through variables and templates too.
func (x *Index) TextNeeds(texts ...*Text) Needs {
	var needs Needs
	for _, t := range texts {
		x.ownNeeds(&needs, t)
		for _, read := range t.Reads {
			needs.AddAll(x.readNeeds[read])
		}
	}
	return needs
}

// StepNeeds returns all that a step's own task may need.
func (x *Index) StepNeeds(step *Step) Needs {
	task := step.Task
	needs := x.taskNeeds.Get(task, func() Needs {
		texts := slices.Concat(task.When, task.Texts, slices.Concat(task.Checks...))
		if task.Loop != nil {
			texts = append(texts, task.Loop.Items.texts()...)
		}
		return x.TextNeeds(texts...)
	})
	for _, file := range step.Templates {
		if file.Template != nil {
			needs = needs.Or(x.TextNeeds(file.Template))
		}
	}
	return needs
}
