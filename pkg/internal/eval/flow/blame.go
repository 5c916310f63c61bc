package flow

import (
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/similar"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/syntax/jinja"
	"github.com/invcheck/invcheck/pkg/internal/syntax/value"
)

// maxSuspects limits the variables that are left out, one at a time, to find what a fault depends on.
const maxSuspects = 32

// confirm evaluates a fault again, and returns it as a failure unless it is the code's or the operator's.
// What it asks narrows the class further.
func (p *Play) confirm(base probe, c *class, hit *fault) *ValueFailure {
	base.confirms, base.candidate = true, hit.in
	f := p.refind(base, c, hit.faultKey)
	if f == nil {
		return nil
	}
	s := p.newEvaluation(c).scopeAt(base.step)
	failure := &ValueFailure{Fault: f.kind, Play: p, Step: base.step, At: f.span(base.step.Task.Span), Name: f.name}
	switch f.kind {
	case UnsetVariable:
		if p.followsUnread() {
			return nil
		}
	case MissingFact:
		failure.Host, failure.LeftOut = f.host, p.isLeftOutOfGathering(f.host)
	default:
		blamed, overriding := s.blame(base, f)
		if blamed == nil || s.isExcused(f, overriding) {
			if failure.Fault, failure.Name = UnsetVariable, f.decidedByUnset(base.suspects); failure.Name == "" ||
				p.followsUnread() {
				return nil
			}
			break
		}
		failure.Blamed, failure.ReplacesDefault, failure.Read = blamed, overriding != nil, f.inputs
		if maker, ok := f.unwrappedBy(blamed[0]); ok {
			failure.Blamed = append([]Definition{maker}, blamed...)
		}
		failure.describe(f)
	}
	failure.MayBeOverridden = s.mayBeOverridden(f.all)
	return failure
}

// decidedByUnset returns the unset variable that makes a check fail, or "" if the operator may still pass it.
func (f *fault) decidedByUnset(s *suspects) string {
	for _, clause := range f.clauses {
		for _, name := range clause.unset {
			if s.seeds[name]&s.decisive&riskUnset != 0 {
				return name
			}
		}
	}
	return ""
}

// refind evaluates the task of a probe, and returns the fault with that key, or nil.
func (p *Play) refind(with probe, c *class, key faultKey) *fault {
	faults := p.newEvaluation(c).findFaults(with, []candidate{*with.candidate})
	if i := slices.IndexFunc(faults, func(f *fault) bool { return f.faultKey == key }); i >= 0 {
		return faults[i]
	}
	return nil
}

func isUsers(d Definition) bool {
	return d.Origin == OfGroup || d.Origin == OfHost || d.Origin == ExtraVars
}

// usersAmong returns the first definition of each variable that comes from the inventory or -e.
func usersAmong(definitions []Definition) []Definition {
	seen := map[string]bool{}
	return lists.Keep(definitions, func(d Definition) bool {
		isNew := isUsers(d) && !seen[d.Name]
		seen[d.Name] = seen[d.Name] || isNew
		return isNew
	})
}

func hasName(definitions []Definition, name string) bool {
	return slices.ContainsFunc(definitions, func(d Definition) bool { return d.Name == name })
}

// blame returns the user's values that cause a fault, the likeliest first, and those of them that replace a default
// with which the task would pass. A value that only leads to the task is blamed only if it is one of those.
func (s scope) blame(base probe, f *fault) (blamed, overriding []Definition) {
	suspects := usersAmong(f.inputs)
	switch f.kind {
	case FailedCheck:
		suspects = usersAmong(f.all)
	case MissingKey, TextResult, TextTakenAsTrue: // The key, or the value behind an alias, is read last.
		slices.Reverse(suspects)
	default:
	}
	for _, d := range suspects[:min(len(suspects), maxSuspects)] {
		if !f.mayBlame(d, base.suspects.seeds[d.Name]) {
			continue
		}
		without, unknown := base, base
		without.without, unknown.unknown = d.Name, d.Name
		if _, hasDefault := s.defaultOf(d.Name); hasDefault && !s.persists(without, f) {
			blamed, overriding = append(blamed, d), append(overriding, d)
		} else if hasName(f.inputs, d.Name) && (!s.persists(unknown, f) || !hasDefault && !s.persists(without, f)) {
			blamed = append(blamed, d)
		}
	}
	if blamed == nil && len(suspects) > maxSuspects {
		s.play.run.unsearched.add(base.step.Task.Span, overSuspects)
	}
	rank := func(d Definition) int {
		switch {
		case f.isOperand(d):
			return 0
		case !hasName(f.inputs, d.Name):
			return 3
		case hasName(overriding, d.Name):
			return 1
		}
		return 2
	}
	slices.SortStableFunc(blamed, func(a, b Definition) int { return rank(a) - rank(b) })
	return blamed, overriding
}

// mayBlame reports whether a value can be at fault. One that repeats a default is not, and neither is a scalar that
// only selects the code in which a key is missing.
func (f *fault) mayBlame(d Definition, seed marks) bool {
	if f.kind != MissingKey || spelledKey(f.node) == "" {
		return seed&fromUser != 0
	}
	return seed&fromShape != 0 || seed&fromUser != 0 && f.isOperand(d)
}

// isOperand reports whether a definition is itself the key that is missing, or holds the value that is wrong.
func (f *fault) isOperand(d Definition) bool {
	written, _ := d.Written()
	return f.isKey(d) || f.subject != nil && holds(written, f.subject)
}

func (f *fault) isKey(d Definition) bool {
	written, _ := d.Written()
	return f.key != nil && spelledKey(f.node) == "" && value.Equal(written, f.key)
}

// holds reports whether part is whole or is inside it.
func holds(whole, part any) bool {
	return value.Equal(whole, part) ||
		slices.ContainsFunc(itemsOf(whole), func(item any) bool { return holds(item, part) })
}

// itemsOf returns the items of a list or the values of a mapping.
func itemsOf(v any) []any {
	items, _ := v.([]any)
	if m, ok := v.(*value.Map); ok {
		for _, item := range m.All() {
			items = append(items, item)
		}
	}
	return items
}

// unwrappedBy returns the variable of the code that has taken a user's value apart, if the key is missing for that
// reason: the user's mapping has the key, and the lookup is in one of its values.
func (f *fault) unwrappedBy(users Definition) (maker Definition, ok bool) {
	written, _ := users.Written()
	if f.kind != MissingKey || !hasBeside(written, f.key, f.subject) {
		return Definition{}, false
	}
	readsIt := func(text *playbook.Text) bool { return slices.Contains(text.Reads, users.Name) }
	for _, d := range f.inputs {
		if !isUsers(d) && d.code != nil && d.code.Data != nil && slices.ContainsFunc(d.code.Data.Texts, readsIt) {
			return d, true
		}
	}
	return Definition{}, false
}

// hasBeside reports whether a mapping in whole has key, and has part as one of its values.
func hasBeside(whole, key, part any) bool {
	items := itemsOf(whole)
	name, isText := key.(string)
	if m, isMap := whole.(*value.Map); isMap && isText {
		_, hasKey := m.Get(name)
		if hasKey && slices.ContainsFunc(items, func(v any) bool { return value.Equal(v, part) }) {
			return true
		}
	}
	return slices.ContainsFunc(items, func(item any) bool { return hasBeside(item, key, part) })
}

// persists reports whether a fault still occurs without a variable, and not because another value has taken over.
func (s scope) persists(without probe, f *fault) bool {
	again := s.play.refind(without, s.host, f.faultKey)
	isNew := func(d Definition) bool {
		return without.suspects.seeds[d.Name]&fromUser != 0 && !hasName(f.all, d.Name)
	}
	return again != nil && !slices.ContainsFunc(usersAmong(again.inputs), isNew)
}

// defaultOf returns what the code says of a variable that the user also gives.
func (s scope) defaultOf(name string) (fallback Definition, ok bool) {
	s.definitions(name, func(d Definition) bool {
		fallback, ok = d, !isUsers(d)
		return !ok
	})
	return fallback, ok
}

// isExcused reports whether the user's values are as they should be, although the fault depends on them.
func (s scope) isExcused(f *fault, overriding []Definition) bool {
	text, _ := f.subject.(string)
	spellsCollection := strings.IndexAny(strings.TrimSpace(text), "[{") == 0
	if spellsCollection && !slices.ContainsFunc(usersAmong(f.inputs), f.isOperand) {
		return true // The code builds it as text, for a release that converts such text.
	}
	if f.kind == TextResult && spelledBoolean(text) == jinja.Maybe {
		// The code asks whether there is any text, as older releases let it, unless its default is a boolean.
		return !slices.ContainsFunc(overriding, func(d Definition) bool {
			fallback, _ := s.defaultOf(d.Name)
			written, _ := fallback.Written()
			_, isBool := written.(bool)
			return isBool
		})
	}
	// A clause that reads nothing of the user's waits for -e if it reads an unset variable. It may also wait if it
	// reads a default, unless the check would pass with all defaults.
	return slices.ContainsFunc(f.clauses, func(clause *trace) bool {
		return !slices.ContainsFunc(clause.read, isUsers) &&
			(len(clause.unset) > 0 || len(clause.read) > 0 && overriding == nil)
	})
}

// describe fills in what is particular to the kind of fault.
func (failure *ValueFailure) describe(f *fault) {
	switch f.kind {
	case FailedCheck:
		failure.Defaults = lists.Keep(f.inputs, func(d Definition) bool { return !isUsers(d) })
	case NotAList, NotAMapping:
		if failure.Found = typeWords(f.subject); failure.Found == "" {
			failure.Found = "a list"
		}
	case MissingKey:
		failure.Name = spelledKey(f.node)
	default:
	}
	if key, ok := jinja.Str(f.key); ok && (failure.Name != "" || f.isKey(failure.Blamed[0])) {
		failure.NearestKey, _ = similar.Closest(key, keysOf(f.subject))
	}
}

// keysOf returns the keys of a mapping, or the texts in a list.
func keysOf(table any) (keys []string) {
	items, _ := table.([]any)
	if m, ok := table.(*value.Map); ok {
		for key := range m.All() {
			items = append(items, key)
		}
	}
	for _, item := range items {
		if text, ok := item.(string); ok {
			keys = append(keys, text)
		}
	}
	return keys
}

// spelledKey returns the key of a lookup if the code spells it out, and otherwise "".
func spelledKey(n jinja.Node) string {
	switch n := n.(type) {
	case *jinja.Attr:
		return n.Name
	case *jinja.Index:
		if literal, ok := n.Key.(*jinja.Literal); ok {
			key, _ := jinja.Str(literal.Value)
			return key
		}
	}
	return ""
}

// span returns the place of the fault, or else that of its task.
func (f *fault) span(task source.Span) source.Span {
	if f.text == nil {
		return task
	}
	at := f.text.Span()
	jinja.Walk(f.text.Root(), func(n jinja.Node) bool { // The node may be in a file that the text includes.
		name, isName := n.(*jinja.Name)
		if n == f.node || f.kind == UnsetVariable && isName && name.Name == f.name && at == f.text.Span() {
			at = f.text.SpanOf(n.Pos())
		}
		return true
	})
	return at
}

// followsUnread reports whether this play or an earlier one may set variables that cannot be read.
func (p *Play) followsUnread() bool {
	return p.Unread != nil || p.run.Inventory.Open ||
		slices.ContainsFunc(p.run.Plays[:p.index+1], func(earlier *Play) bool {
			return earlier.Body.Opaque && earlier.Hosts.Best() >= Possible
		})
}

// mayBeOverridden reports whether something that cannot be read ranks above one of the definitions.
func (s scope) mayBeOverridden(read []Definition) bool {
	read = lists.Keep(read, func(d Definition) bool { return d.Origin != ExtraVars })
	if len(read) > 0 && s.play.followsUnread() {
		return true
	}
	if !s.hasHiddenVars() {
		return false
	}
	isHidden := s.play.run.Inventory.HasUnknownVars(s.host.host)
	for _, file := range s.play.Variables(s.host.host).Files() {
		isInFile := func(d Definition) bool { return d.layer != nil && d.layer.Path == file.layer.Path }
		if isHidden && file.layer != nil && slices.ContainsFunc(read, isInFile) {
			return true
		}
		isHidden = isHidden || file.Unreadable && file.layer != nil && !file.Doubtful
	}
	return isHidden && slices.ContainsFunc(read, func(d Definition) bool { return d.Origin == RoleDefaults })
}
