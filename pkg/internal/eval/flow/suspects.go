package flow

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/syntax/jinja"
)

// marks say what a variable's value may come from, and how rendering it may fail.
type marks uint16

const (
	// fromUser is set for a value of the inventory or -e, and for all that is computed from one.
	fromUser marks = 1 << iota
	// fromShape is set if that value is a list or a mapping, or stands in for one.
	fromShape
	// fromText is set if that value holds text where a boolean may be meant.
	fromText
	// fromHost is set if the value may differ from host to host within a group.
	fromHost
	// fromAnyName is set if it comes from a variable whose name is computed. Only checks are searched for that.
	fromAnyName

	// riskKey is a lookup in a value fromShape or by a key fromUser, or a comparison of versions fromUser.
	riskKey
	// riskKeyPerHost is such a lookup that also reads a value fromHost.
	riskKeyPerHost
	riskUnset
	riskFacts
	riskCheck
	riskLoop
	riskCondition

	origins     = fromUser | fromShape | fromText | fromHost | fromAnyName
	anyValue    = fromUser | fromShape | fromText
	renderRisks = riskKey | riskKeyPerHost | riskUnset | riskFacts
	allRisks    = renderRisks | riskCheck | riskLoop | riskCondition
)

// suspects picks, by names alone, the steps that may fail for one set of user's variables.
// It may pick too many, and never too few.
type suspects struct {
	// seeds are the marks of the variables that the user gives or lacks, and names those of all variables.
	seeds, names map[string]marks
	checksFacts  bool
	// decisive are the marks for which a fail or an assert is searched.
	decisive marks
	// picksAll turns the selection off, for the test that compares it with a full search.
	picksAll bool

	// byUnset caches withUnset.
	byUnset memo.Map[string, *suspects]

	mu           sync.Mutex
	outsideLoops *loopScope
	bodies       map[*playbook.Body][]candidate
}

// candidate is a step, and the ways in which it may fail.
type candidate struct {
	step  *playbook.Step
	risks marks
	// chain is the step's loopChain. hosts are those that surely get to it in the play that is searched.
	chain []*playbook.Step
	hosts Hosts
	// queued are the hosts for which Ansible evaluates its loop, even if they skip the task.
	queued Hosts
}

// readsByName reports whether a text may read variables that its Reads do not list.
func readsByName(text *playbook.Text) bool {
	return strings.Contains(text.Source, "varnames") ||
		strings.Contains(text.Source, "vars'") || strings.Contains(text.Source, `vars"`)
}

// hasVariableReads reports whether a play reads any variable. One that does not spares a pass over all hosts.
func (v *ValueSearch) hasVariableReads(body *playbook.Body) bool {
	isVariable := func(name string) bool { return name != "groups" && name != "group_names" }
	reads := func(text *playbook.Text) bool {
		return slices.ContainsFunc(text.Reads, isVariable) || readsByName(text)
	}
	return v.readsVariables.Get(body, func() bool {
		return slices.ContainsFunc(body.Steps, func(step *playbook.Step) bool {
			task := step.Task
			return len(step.Templates) > 0 || task.Loop != nil ||
				slices.ContainsFunc(slices.Concat(task.Texts, task.When, task.That), reads)
		})
	})
}

// newSuspects passes the marks of seeds on to every variable and template file that reads them.
func (v *ValueSearch) newSuspects(seeds map[string]marks) *suspects {
	s := emptySuspects(seeds, maps.Clone(seeds))
	s.checksFacts = seeds["hostvars"] == riskFacts
	s.picksAll = v.follower.uncached
	if s.decisive = fromUser | fromAnyName; v.KnowsExtraVars {
		s.decisive |= riskUnset
	}
	s.names["inventory_hostname"], s.names["inventory_hostname_short"] = fromHost, fromHost
	for _, name := range v.dynamicReaders() {
		s.names[name] |= fromAnyName
	}
	index := v.follower.project.Index
	originsOf := func(_ playbook.Reader, read marks) marks { return read & origins }
	s.spread(index, slices.Collect(maps.Keys(s.names)), originsOf)
	ownRisks := map[*playbook.Text]marks{}
	s.spread(index, slices.Collect(maps.Keys(s.names)), func(reader playbook.Reader, read marks) marks {
		if reader.Settled {
			return 0
		}
		own, isKnown := ownRisks[reader.Text]
		if !isKnown && read&fromUser != 0 {
			own = s.lookupRisks(reader.Text, nil)
			ownRisks[reader.Text] = own
		}
		return own | read&renderRisks
	})
	return s
}

// withUnset returns the suspects for hosts that also lack some variables.
func (s *suspects) withUnset(index *playbook.Index, unset []string) *suspects {
	with := emptySuspects(maps.Clone(s.seeds), maps.Clone(s.names))
	with.checksFacts, with.picksAll, with.decisive = s.checksFacts, s.picksAll, s.decisive
	for _, name := range unset {
		with.seeds[name] |= riskUnset
		with.names[name] |= riskUnset
	}
	with.spread(index, slices.Clone(unset), func(reader playbook.Reader, _ marks) marks {
		if reader.Settled {
			return 0
		}
		return riskUnset
	})
	return with
}

func emptySuspects(seeds, names map[string]marks) *suspects {
	return &suspects{
		seeds:        seeds,
		names:        names,
		outsideLoops: newLoopScope(nil),
		bodies:       map[*playbook.Body][]candidate{},
	}
}

// spread passes marks on from the variables in queue to all that read them, directly or not.
func (s *suspects) spread(index *playbook.Index, queue []string, gain func(playbook.Reader, marks) marks) {
	for ; len(queue) > 0; queue = queue[1:] {
		for reader := range index.Readers(queue[0]) {
			if gained := gain(reader, s.names[queue[0]]); gained&^s.names[reader.Name] != 0 {
				s.names[reader.Name] |= gained
				queue = append(queue, reader.Name)
			}
		}
	}
}

// loopMarks are the marks of the variables that stand for a loop's item, or may be computed from it.
type loopMarks map[string]marks

func (s *suspects) marksOf(items loopMarks, texts ...*playbook.Text) (all marks) {
	for _, text := range texts {
		for _, name := range text.Reads {
			all |= s.names[name] | items[name]
		}
		for _, name := range text.HostReads {
			all |= s.names[name] &^ riskUnset
		}
	}
	return all
}

// risksOf returns the ways in which rendering some texts may fail.
func (s *suspects) risksOf(items loopMarks, texts ...*playbook.Text) (risks marks) {
	for _, text := range texts {
		read := s.marksOf(items, text)
		if risks |= read & renderRisks; read&fromUser != 0 {
			risks |= s.lookupRisks(text, items)
		}
	}
	return risks
}

// keyFilters are the filters and tests that may fail on a key or a version.
var keyFilters = strings.Fields("map extract selectattr rejectattr version version_compare")

// lookupRisks returns the risks of the lookups of keys that are written in a text.
func (s *suspects) lookupRisks(text *playbook.Text, items loopMarks) (risks marks) {
	isShared := true
	declare := func(names []string, read marks) { // The template's own variables count like those of a loop.
		if read &= origins; read != 0 && isShared {
			items, isShared = maps.Collect(maps.All(items)), false
		}
		for i := 0; i < len(names) && read != 0; i++ {
			items[names[i]] |= read
		}
	}
	check := func(wanted marks, operand, whole jinja.Node) {
		if s.marksIn(operand, items)&wanted == 0 {
			return
		}
		if risks |= riskKey; s.marksIn(whole, items)&fromHost != 0 {
			risks |= riskKeyPerHost
		}
	}
	checkSubject := func(subject jinja.Expr, whole jinja.Node) {
		if name, ok := subject.(*jinja.Name); ok && s.seeds[name.Name]&fromUser != 0 {
			check(fromUser, subject, whole)
		}
		check(fromShape, subject, whole)
	}
	var method jinja.Node
	jinja.Walk(text.Root(), func(n jinja.Node) bool {
		switch n := n.(type) {
		case *jinja.For:
			declare(n.Targets, s.marksIn(n.X, items))
		case *jinja.Set:
			declare(n.Targets, s.marksIn(n.X, items))
		case *jinja.Macro:
			declare(n.Params, s.marksOf(items, text))
		case *jinja.Call:
			method = n.Func
		case *jinja.Attr:
			if n != method && !isMagicName(n.X) {
				checkSubject(n.X, n)
			}
		case *jinja.Index:
			if !isMagicName(n.X) {
				checkSubject(n.X, n)
				if _, isLiteral := n.Key.(*jinja.Literal); !isLiteral {
					check(fromUser, n.Key, n)
				}
			}
		case *jinja.Filter:
			if slices.Contains(keyFilters, n.Name) {
				check(fromUser, n, n)
			}
		case *jinja.Test:
			if slices.Contains(keyFilters, n.Name) {
				check(fromUser, n, n)
			}
		}
		return risks != riskKey|riskKeyPerHost
	})
	return risks
}

// marksIn returns the marks of the variables in a part of a text.
func (s *suspects) marksIn(part jinja.Node, items loopMarks) (read marks) {
	jinja.Walk(part, func(n jinja.Node) bool {
		if name, ok := n.(*jinja.Name); ok {
			read |= s.names[name.Name] | items[name.Name]
		} else if name := hostVariableAt(n); name != "" {
			read |= s.names[name]
		}
		return true
	})
	return read
}

// hostVariableAt returns the name of the variable that n reads through hostvars, or "".
func hostVariableAt(n jinja.Node) string {
	if host := subjectOf(n); host != nil && isMagicName(subjectOf(host)) {
		return spelledKey(n)
	}
	return ""
}

// subjectOf returns x for x.name and x[key], and otherwise nil.
func subjectOf(n jinja.Node) jinja.Expr {
	switch n := n.(type) {
	case *jinja.Attr:
		return n.X
	case *jinja.Index:
		return n.X
	}
	return nil
}

// mayGetText reports whether an operand of a condition may be the user's text.
func (s *suspects) mayGetText(x jinja.Expr, items loopMarks) bool {
	switch x := x.(type) {
	case nil, *jinja.Test:
		return false
	case *jinja.Unary:
		return s.mayGetText(x.X, items)
	case *jinja.Binary:
		return (x.Op == "and" || x.Op == "or") && (s.mayGetText(x.X, items) || s.mayGetText(x.Y, items))
	case *jinja.Filter:
		if x.Name == "bool" {
			return false
		}
	}
	return s.marksIn(x, items)&fromText != 0
}

func isMagicName(x jinja.Expr) bool {
	name, ok := x.(*jinja.Name)
	return ok && (name.Name == "groups" || name.Name == "hostvars")
}
