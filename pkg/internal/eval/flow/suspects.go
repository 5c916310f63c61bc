package flow

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/syntax/jinja"
	"github.com/invcheck/invcheck/pkg/internal/syntax/value"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// marks say what a variable's value may come from, and how rendering it may fail.
type marks uint16

const (
	// fromUser is set for a value of the inventory or -e, and for all that is computed from one.
	fromUser marks = 1 << iota
	// fromText is set if that value holds text where a boolean may be meant.
	fromText
	// fromHost is set if the value may differ from host to host within a group.
	fromHost

	// riskKey is a lookup of a key, or a comparison of versions, that reads a value fromUser.
	riskKey
	// riskKeyPerHost is such a lookup that also reads a value fromHost.
	riskKeyPerHost
	riskUnset
	riskFacts
	riskCheck
	riskLoop
	riskCondition

	origins     = fromUser | fromText | fromHost
	renderRisks = riskKey | riskKeyPerHost | riskUnset | riskFacts
	allRisks    = renderRisks | riskCheck | riskLoop | riskCondition
)

// suspects picks, by names alone, the steps that may fail for one set of user's variables.
// It may pick too many, and never too few.
type suspects struct {
	// seeds are the marks of the variables that the user gives or lacks, and names those of all variables.
	seeds, names map[string]marks
	checksFacts  bool
	// picksAll turns the selection off, for the test that compares it with a full search.
	picksAll bool

	mu     sync.Mutex
	tasks  map[*playbook.Task]marks
	files  map[*playbook.File]marks
	bodies map[*playbook.Body][]candidate
}

// candidate is a step, and the ways in which it may fail.
type candidate struct {
	step  *playbook.Step
	risks marks
}

// sourceKey is all that decides which variables a user gives.
type sourceKey struct {
	inventory *project.Inventory
	// playbookDir may have group_vars of its own. extraNames are the names of -e.
	playbookDir, extraNames string
}

func (v *ValueSearch) prepare() {
	v.defaults = sync.OnceValue(v.findDefaults)
	v.dynamicReaders = sync.OnceValue(func() (names []string) {
		for _, file := range v.follower.project.Files {
			for _, variable := range file.Defines {
				if variable.Data != nil && slices.ContainsFunc(variable.Data.Texts, readsByName) {
					names = append(names, variable.Name)
				}
			}
		}
		return names
	})
}

// findDefaults returns the defaults of all roles that the project's plays reach.
func (v *ValueSearch) findDefaults() map[string][]*playbook.Var {
	defaults, seen := map[string][]*playbook.Var{}, map[*playbook.Role]bool{}
	for _, program := range v.follower.project.Programs {
		for _, slot := range program.Plays {
			for _, role := range program.Body(slot.Play).Roles {
				if seen[role] {
					continue
				}
				seen[role] = true
				for name, variable := range role.Defaults() {
					defaults[name] = append(defaults[name], variable)
				}
			}
		}
	}
	return defaults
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

func (v *ValueSearch) suspectsOf(p *Play) *suspects {
	if v.follower.uncached {
		s := v.newSuspects(v.seedsOf(p))
		s.picksAll = true
		return s
	}
	key := sourceKey{inventory: p.run.Inventory, playbookDir: p.Body.Dir}
	if len(p.run.ExtraVars) > 0 {
		key.extraNames = fmt.Sprintf("%q", slices.Sorted(maps.Keys(p.run.ExtraVars)))
	}
	return v.bySource.Get(key, func() *suspects {
		seeds := v.seedsOf(p) // Inventories of one layout have the same seeds, and so share the rest of the work.
		return v.bySeeds.Get(fmt.Sprint(seeds), func() *suspects { return v.newSuspects(seeds) })
	})
}

// seedsOf marks the variables that the inventory and -e give to a play, and those that some hosts may lack.
func (v *ValueSearch) seedsOf(p *Play) map[string]marks {
	vars, defaults, seeds := p.caches().vars(), v.defaults(), map[string]marks{}
	for name, definitions := range vars.byGroup {
		for _, d := range definitions {
			if !repeatsDefaults(d.Value, defaults[name]) {
				seeds[name] |= fromUser
			}
			if _, isText := d.Value.(string); holdsBooleanText(d.Value) || isText && hasBoolean(defaults[name]) {
				seeds[name] |= fromText
			}
		}
	}
	for name := range vars.byHost().owners {
		seeds[name] |= fromUser | fromHost
		if vars.byHost().booleanTexts[name] || hasBoolean(defaults[name]) {
			seeds[name] |= fromText
		}
	}
	isForAll := func(d groupVar) bool { return d.layer.Group == inventory.All }
	given := slices.Concat(slices.Collect(maps.Keys(vars.byGroup)), slices.Collect(maps.Keys(vars.byHost().owners)))
	for _, name := range append(given, v.nearby(p.run.Inventory)...) {
		if defaults[name] == nil && !playbook.IsBuiltIn(name) && !slices.ContainsFunc(vars.byGroup[name], isForAll) {
			seeds[name] |= riskUnset
		}
	}
	for name := range p.run.ExtraVars {
		seeds[name] = fromUser | fromText
	}
	if !p.run.Inventory.Config.CachesFacts {
		seeds["hostvars"] = riskFacts
	}
	return seeds
}

// repeatsDefaults reports whether a value only says what the roles would say without it, as copies of a sample do.
func repeatsDefaults(written any, defaults []*playbook.Var) bool {
	differs := func(d *playbook.Var) bool { return !value.Equal(d.Data.Written(), written) }
	return len(defaults) > 0 && !slices.ContainsFunc(defaults, differs)
}

func hasBoolean(defaults []*playbook.Var) bool {
	return slices.ContainsFunc(defaults, func(d *playbook.Var) bool {
		_, isBool := d.Data.Written().(bool)
		return isBool
	})
}

// holdsBooleanText reports whether v has, at any depth, text that spells a boolean.
func holdsBooleanText(v any) bool {
	switch v := v.(type) {
	case string:
		return spelledBoolean(v) != jinja.Maybe
	case []any:
		return slices.ContainsFunc(v, holdsBooleanText)
	case *value.Map:
		for _, item := range v.All() {
			if holdsBooleanText(item) {
				return true
			}
		}
	}
	return false
}

// newSuspects passes the marks of seeds on to every variable and template file that reads them.
func (v *ValueSearch) newSuspects(seeds map[string]marks) *suspects {
	s := &suspects{
		seeds: seeds, names: maps.Clone(seeds), checksFacts: seeds["hostvars"] == riskFacts,
		tasks: map[*playbook.Task]marks{}, files: map[*playbook.File]marks{}, bodies: map[*playbook.Body][]candidate{},
	}
	s.names["inventory_hostname"], s.names["inventory_hostname_short"] = fromHost, fromHost
	for _, name := range v.dynamicReaders() {
		s.names[name] |= fromUser | fromText | riskUnset
	}
	index := v.follower.project.Index
	spread := func(gain func(playbook.Reader, marks) marks) {
		for queue := slices.Collect(maps.Keys(s.names)); len(queue) > 0; queue = queue[1:] {
			for reader := range index.Readers(queue[0]) {
				if gained := gain(reader, s.names[queue[0]]); gained&^s.names[reader.Name] != 0 {
					s.names[reader.Name] |= gained
					queue = append(queue, reader.Name)
				}
			}
		}
	}
	spread(func(_ playbook.Reader, read marks) marks { return read & origins })
	ownRisks := map[*playbook.Text]marks{}
	spread(func(reader playbook.Reader, read marks) marks {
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

// loopMarks are the marks of the variables that stand for a loop's item, or may be computed from it.
type loopMarks map[string]marks

func (s *suspects) marksOf(items loopMarks, texts ...*playbook.Text) (all marks) {
	for _, text := range texts {
		for _, name := range text.Reads {
			all |= s.names[name] | items[name]
		}
		if readsByName(text) {
			all |= fromUser | fromText | riskUnset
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
	hasLocals := readsByName(text) || text.Template != nil && strings.Contains(text.Source, "{%")
	check := func(n jinja.Node) {
		var read marks
		jinja.Walk(n, func(n jinja.Node) bool {
			if name, ok := n.(*jinja.Name); ok {
				read |= s.names[name.Name] | items[name.Name]
			}
			return true
		})
		if hasLocals { // The name may be the template's own, and hold anything that the template reads.
			read |= s.marksOf(items, text)
		}
		if read&fromUser != 0 {
			risks |= riskKey
		}
		if read&(fromUser|fromHost) == fromUser|fromHost {
			risks |= riskKeyPerHost
		}
	}
	var method jinja.Node
	jinja.Walk(rootOf(text), func(n jinja.Node) bool {
		isLookup := false
		switch n := n.(type) {
		case *jinja.Call:
			method = n.Func
		case *jinja.Attr:
			isLookup = n != method && !isMagicName(n.X)
		case *jinja.Index:
			isLookup = !isMagicName(n.X)
		case *jinja.Filter:
			isLookup = slices.Contains(keyFilters, n.Name)
		case *jinja.Test:
			isLookup = slices.Contains(keyFilters, n.Name)
		}
		if isLookup {
			check(n)
		}
		return !isLookup
	})
	return risks
}

// rootOf returns the parsed form of a text, or nil.
func rootOf(text *playbook.Text) jinja.Node {
	if text.Template != nil {
		return text.Template
	}
	return text.Expr
}

func isMagicName(x jinja.Expr) bool {
	name, ok := x.(*jinja.Name)
	return ok && (name.Name == "groups" || name.Name == "hostvars")
}

// candidatesIn returns the steps of a play that may fail, in order.
func (s *suspects) candidatesIn(body *playbook.Body) []candidate {
	s.mu.Lock()
	defer s.mu.Unlock()
	candidates, isKnown := s.bodies[body]
	if isKnown {
		return candidates
	}
	for _, step := range body.Steps {
		if risks := s.stepRisks(step); risks != 0 {
			candidates = append(candidates, candidate{step, risks})
		}
	}
	s.bodies[body] = candidates
	return candidates
}

func (s *suspects) stepRisks(step *playbook.Step) marks {
	switch {
	case step.Forgiven || step.Choice != nil:
		return 0
	case s.picksAll && s.checksFacts:
		return allRisks
	case s.picksAll:
		return allRisks &^ riskFacts
	}
	items := s.loopMarksAt(step)
	risks, isKnown := s.tasks[step.Task]
	if items != nil {
		risks = s.taskRisks(step.Task, items)
	} else if !isKnown {
		risks = s.taskRisks(step.Task, nil)
		s.tasks[step.Task] = risks
	}
	for _, file := range step.Templates {
		risks |= s.fileRisks(file, items)
	}
	if step.Task.Stops() && (items != nil || s.marksOf(nil, append(conditionsAround(step), step.Task.That...)...)&fromUser != 0) {
		risks |= riskCheck
	}
	return risks
}

func (s *suspects) fileRisks(file *playbook.File, items loopMarks) marks {
	if file.Template == nil {
		return 0
	}
	risks, isKnown := s.files[file]
	if items != nil {
		risks = s.risksOf(items, file.Template)
	} else if !isKnown {
		risks = s.risksOf(nil, file.Template)
		s.files[file] = risks
	}
	return risks
}

func (s *suspects) taskRisks(task *playbook.Task, items loopMarks) marks {
	risks := s.risksOf(items, task.Texts...) | s.risksOf(items, task.When...) | s.risksOf(items, task.That...)
	if loop := task.Loop; loop != nil && loop.Items != nil {
		risks |= s.risksOf(items, loop.Items.Texts...)
		if text := loop.Items.Text(); text != nil && needsCollection(loop) && s.marksOf(items, text)&fromUser != 0 {
			risks |= riskLoop
		}
	}
	if (s.marksOf(items, task.When...)|s.marksOf(items, task.That...))&fromText != 0 {
		risks |= riskCondition
	}
	return risks
}

// loopMarksAt returns the marks that the loops around a step give, or nil if they do not depend on the user.
func (s *suspects) loopMarksAt(step *playbook.Step) loopMarks {
	var read marks
	for outer := step; outer != nil && outer.Looped; outer = outer.Parent {
		if loop := outer.Task.Loop; loop != nil && loop.Items != nil {
			read |= s.marksOf(nil, loop.Items.Texts...) & origins
		}
	}
	if read&fromUser == 0 {
		return nil
	}
	items := loopMarks{}
	for outer := step; outer != nil && outer.Looped; outer = outer.Parent {
		for name, variable := range outer.Task.Vars { // The loop's own variable is among them, with no data.
			if items[name] = read; variable.Data != nil && len(variable.Data.Texts) > 0 {
				items[name] |= riskKey
			}
		}
	}
	return items
}

// conditionsAround returns the conditions of a step and of the steps around it, innermost first.
func conditionsAround(step *playbook.Step) []*playbook.Text {
	var texts []*playbook.Text
	for ; step != nil; step = step.Parent {
		texts = append(texts, step.Task.When...)
	}
	return lists.Unique(texts)
}
