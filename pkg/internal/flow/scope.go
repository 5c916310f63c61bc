package flow

import (
	"path/filepath"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/jinja"
	"github.com/invcheck/invcheck/pkg/internal/playbook"
	"github.com/invcheck/invcheck/pkg/internal/value"
)

// scope is the variables that one host sees at one step.
type scope struct {
	*evaluation
	// play is where step is. It is an earlier one than the evaluation's while a fact is worked out.
	play *Play
	step *playbook.Step
	// host is nil in a play's pattern, which sees no host's variables.
	host  *class
	items *binding
	text  *playbook.Text
	// hostOnly is set inside hostvars, which holds no variables of plays, roles or tasks.
	hostOnly bool
}

func (e *evaluation) scopeAt(step *playbook.Step) scope {
	return scope{evaluation: e, play: e.play, step: step, host: e.class}
}

// Lookup returns a variable's value, by Ansible's precedence.
func (s scope) Lookup(name string) any {
	for item := s.items; item != nil; item = item.outer {
		if item.name == name {
			return item.value
		}
	}
	if v, ok := s.magic(name); ok {
		s.groupReads++
		return v
	}
	s.variableReads++
	v := s.variable(name)
	if project := s.play.run.follower.project; project.Config.MergeHashes && project.Index.Redefines(name) {
		if _, isMap := v.(*value.Map); isMap { // It may have keys from any definition.
			return jinja.Unknown{}
		}
	}
	return v
}

func (s scope) variable(name string) any {
	if v := s.play.run.ExtraVars[name]; v != nil {
		return s.data(v.Data)
	}
	if v := s.ofSteps(name, true); v != nil {
		return s.data(v.Data)
	}
	if v, ok := s.fact(name); ok {
		return v
	}
	if v := s.ofPlay(name); v != nil {
		return s.data(v.Data)
	}
	if v, ok := s.ofInventory(name); ok {
		return v
	}
	if v := s.ofRoles(name, func(role *playbook.Role) playbook.Vars { return role.Defaults }); v != nil {
		return s.data(v.Data)
	}
	return s.undefined(name)
}

// ofSteps looks in the vars of the steps around: the parameters of includes and roles, or else those of tasks, blocks and imports.
func (s scope) ofSteps(name string, parameters bool) *playbook.Var {
	for step := s.step; step != nil && !s.hostOnly; step = step.Parent {
		v := step.Task.Vars[name]
		if v == nil {
			continue
		}
		if isParameter := v.Parameter || step.Task.IsDynamic() || step.Task.Module == "include"; isParameter == parameters {
			return v
		}
	}
	return nil
}

// unsure stands for a variable that one of several files may set.
var unsure = &playbook.Var{}

func (s scope) ofPlay(name string) *playbook.Var {
	if s.hostOnly {
		return nil
	}
	if v := s.ofSteps(name, false); v != nil {
		return v
	}
	if v := s.ofRoles(name, func(role *playbook.Role) playbook.Vars { return role.Vars }); v != nil {
		return v
	}
	for _, choice := range slices.Backward(s.play.Body.VarsFiles) {
		if v := loaded(choice, name); v != nil {
			return v
		}
	}
	for _, outer := range s.play.Imports {
		if v := outer.Vars[name]; v != nil {
			return v
		}
	}
	return s.play.Play.Vars[name]
}

func loaded(choice playbook.VarsChoice, name string) *playbook.Var {
	for _, file := range slices.Backward(choice.Files) {
		if v := file.Vars[name]; v != nil && choice.Certain {
			return v
		} else if v != nil {
			return unsure
		}
	}
	return nil
}

func (s scope) ofRoles(name string, vars func(*playbook.Role) playbook.Vars) *playbook.Var {
	if s.hostOnly {
		return nil
	}
	step, index := s.step, 0
	if step != nil {
		if index = step.Index; step.Task.Kind == playbook.IncludeRole { // Its own conditions come before the role is read.
			step = step.Parent
		}
	}
	for ; step != nil; step = step.Parent {
		for _, role := range slices.Backward(step.Opens) {
			if v := vars(role)[name]; v != nil {
				return v
			}
		}
	}
	for _, role := range slices.Backward(s.play.Body.Public) {
		if v := vars(role.Role)[name]; v != nil && role.From <= index {
			return v
		}
	}
	return nil
}

// fact returns what the last earlier set_fact or register, or else include_vars, left for the host.
func (s scope) fact(name string) (included any, isIncluded bool) {
	if s.host == nil {
		return nil, false
	}
	for _, play := range slices.Backward(s.play.run.Plays[:s.play.index+1]) {
		steps := play.Body.Facts[name]
		if play == s.play {
			earlier := before(steps, s.step)
			if mayHaveRun(steps[len(earlier):], s.step) {
				return jinja.Unknown{}, true
			}
			steps = earlier
		}
		for _, step := range slices.Backward(steps) {
			if isIncluded && step.Loads != nil {
				continue
			}
			if v, ok := s.factFrom(play, step, name); ok && step.Loads == nil {
				return v, true
			} else if ok {
				included, isIncluded = v, true
			}
		}
	}
	return included, isIncluded
}

// mayHaveRun tells whether one of the steps that are laid out from at on may come before it:
// a handler, or a step of the same loop for an earlier item.
func mayHaveRun(later []*playbook.Step, at *playbook.Step) bool {
	if len(later) == 0 || at == nil {
		return false
	}
	loop := at
	for loop.Parent != nil && loop.Parent.Looped {
		loop = loop.Parent
	}
	isInLoop := loop.Looped && later[0].Index < loop.End
	return isInLoop || isHandler(later[len(later)-1]) && !isHandler(at)
}

func (s scope) factFrom(play *Play, step *playbook.Step, name string) (any, bool) {
	v := step.Task.Facts[name]
	if step.Loads != nil && v == nil {
		v = loaded(*step.Loads, name)
	}
	if v.Data == nil || play.runsOnce(step) || step.Task.DelegateTo != nil { // These reach hosts that skip the task.
		return jinja.Unknown{}, play.Hosts.Best() > Never
	}
	level := s.host.level(play.passing(step))
	if level == Never {
		s.groupReads++ // The groups kept the host from the task.
	}
	switch truth := s.truth(level); {
	case truth == jinja.False:
		return nil, false
	case truth == jinja.Maybe || step.Looped:
		return jinja.Unknown{}, true
	case step.Loads != nil:
		return s.data(v.Data), true
	}
	then := scope{evaluation: s.evaluation, play: play, step: step, host: s.host}
	risks := len(s.jinja.Risks)
	value := s.jinja.Force(then.data(v.Data))
	s.jinja.Risks = s.jinja.Risks[:risks] // They are the fault of the task that set the fact, not of its readers.
	if _, failed := value.(jinja.Undefined); failed {
		return jinja.Unknown{}, true
	}
	return value, true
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
	case s.host != nil && (s.play.Body.Opaque || s.hasHiddenVars()):
		return jinja.Unknown{}
	}
	return jinja.Undefined{Name: name}
}
