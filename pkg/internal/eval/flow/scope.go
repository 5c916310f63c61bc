package flow

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/syntax/jinja"
	"github.com/invcheck/invcheck/pkg/internal/syntax/value"
)

// scope is the variables that one host sees at one step.
type scope struct {
	*evaluation
	// play is where step is. It is an earlier one than the evaluation's while a fact is computed.
	play *Play
	step *playbook.Step
	// host is nil in a play's pattern, which sees no host's variables.
	host  *class
	items *binding
	text  *playbook.Text
	// hostOnly is set inside hostvars, which holds no variables of plays, roles or tasks.
	hostOnly bool
	// inLookup is set inside a template that the template lookup renders.
	inLookup bool
	// naming is set inside the name of an entry of vars_files, to its position from 1. It sees only weaker variables.
	naming int
}

func (e *evaluation) scopeAt(step *playbook.Step) scope {
	return scope{evaluation: e, play: e.play, step: step, host: e.class}
}

// Lookup returns a variable's value, by Ansible's precedence.
func (s scope) Lookup(name string) any {
	for item := s.items; item != nil; item = item.outer {
		if item.name == name {
			s.itemReads++
			return item.value
		}
	}
	if v, ok := s.magic(name); ok {
		s.groupReads++
		return v
	}
	s.variableReads++
	return s.variable(name)
}

func (s scope) variable(name string) any {
	if s.probe != nil && s.probe.unknown == name {
		return jinja.Unknown{}
	}
	var first Definition
	count := 0
	s.definitions(name, func(d Definition) bool {
		if count > 0 && isRepeatOf([]Definition{first}, d) {
			return true
		}
		if count++; count == 1 {
			first = d
		}
		return count == 1 && s.merges() && !d.Doubtful && s.mayBeMapping(d)
	})
	if s.mayBeUnnamedFact(name, first, count > 0) {
		return jinja.Unknown{}
	}
	switch count {
	case 0:
		v := s.undefined(name)
		if _, isUnset := v.(jinja.Undefined); isUnset && s.trace != nil {
			s.trace.unset = append(s.trace.unset, name)
		}
		return v
	case 1:
		return s.valueOf(first, s.data)
	}
	return s.mergedValue(name)
}

func (s scope) merges() bool { return s.play.run.Inventory.Config.MergeHashes }

func (s scope) mayBeMapping(d Definition) bool {
	switch {
	case d.Origin == SetFact || d.Origin == AddHost:
		return true
	case d.listed != nil:
		_, isMap := d.listed.Value.(*value.Map)
		return isMap
	}
	return d.code != nil && d.code.Data.IsMapping()
}

// isRepeatOf reports whether a role's variable is among the stronger definitions already, as it is
// for each role that depends on that one. Merging it in again would change nothing.
func isRepeatOf(stronger []Definition, d Definition) bool {
	isOfRole := d.Origin == RoleVars || d.Origin == RoleDefaults
	return isOfRole && slices.ContainsFunc(stronger, func(other Definition) bool { return other.code == d.code })
}

// mergedValue is for hash_behaviour = merge, where a mapping may have keys from any definition.
func (s scope) mergedValue(name string) any {
	var all []Definition
	s.definitions(name, func(d Definition) bool {
		if !isRepeatOf(all, d) {
			all = append(all, d)
		}
		return true
	})
	isKnown := true
	merged := merge(all, func(d Definition) any {
		v := s.valueOf(d, s.whole)
		_, isUnknown := v.(jinja.Unknown)
		isKnown = isKnown && !isUnknown
		return v
	})
	if _, isMap := merged.(*value.Map); isMap && !isKnown {
		return jinja.Unknown{}
	}
	return merged
}

// whole is data with every list and mapping built, so that they can be merged.
func (s scope) whole(d *playbook.Data) any {
	if d == nil || d.Text() != nil {
		return s.data(d)
	}
	return d.ValueIn(s.jinja.Release, s.whole)
}

// valueOf returns what a definition gives, with data to read what is written.
func (s scope) valueOf(d Definition, data func(*playbook.Data) any) any {
	if s.trace != nil {
		s.trace.read = append(s.trace.read, d)
	}
	if d.Origin == OfHost && d.listed != nil && s.host != nil {
		s.host.noteOwn(d.listed.Value)
	} else if d.Origin == AddHost && s.host != nil {
		s.host.noteOwn(d.given)
	}
	switch {
	case d.Doubtful:
		return jinja.Unknown{}
	case d.Origin == SetFact:
		return s.factValue(d)
	case d.Origin == AddHost:
		return d.given
	case s.mergesByItself(d):
		return s.mergedByInclude(d)
	case d.listed == nil:
		return data(d.code.Data)
	case isLiteral(d.listed.Value):
		return d.listed.Value
	}
	if file := s.play.run.follower.project.InventoryVar(*d.listed); file != nil {
		return data(file.Vars[d.Name].Data)
	}
	return d.listed.Value
}

// isLiteral reports whether v is a scalar that holds no template.
func isLiteral(v any) bool {
	text, _ := v.(string)
	return isScalar(v) && !jinja.IsTemplated(text)
}

// factValue computes a fact in the scope of the task that set it.
func (s scope) factValue(d Definition) any {
	then := s.at(d)
	risks := len(s.jinja.Risks)
	value := s.jinja.Force(then.data(d.code.Data))
	s.jinja.Risks = s.jinja.Risks[:risks] // They are the fault of the task that set the fact, not of its readers.
	if _, failed := value.(jinja.Undefined); failed {
		return jinja.Unknown{}
	}
	// As the set_fact action does.
	if text, ok := value.(string); ok && s.jinja.Release.ConvertsText() && !s.jinja.Native {
		switch strings.ToLower(text) {
		case "true", "yes":
			return true
		case "false", "no":
			return false
		}
	}
	return value
}

func (s scope) undefined(name string) any {
	switch {
	case name == "playbook_dir":
		return s.play.Body.Dir
	case s.step != nil && s.step.Role != nil && name == "role_path":
		return s.step.Role.Dir
	case s.step != nil && s.step.Role != nil && name == "role_name":
		return filepath.Base(s.step.Role.Dir)
	case playbook.IsBuiltIn(name):
		return jinja.Unknown{}
	case s.host != nil && (s.play.Body.Opaque || s.play.Unread != nil || s.hasHiddenVars()):
		return jinja.Unknown{}
	}
	return jinja.Undefined{Name: name, Cause: s.unsetCause(name)}
}
