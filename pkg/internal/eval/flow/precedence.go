package flow

import (
	"maps"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/syntax/jinja"
)

// visitor is given one definition after another, until it returns false. Whatever takes one then returns false too.
type visitor func(Definition) bool

// everyName asks for the definitions of all variables and, after those of each file, for the file itself.
const everyName = "\x00"

// definitions yields what gives the host a variable here, strongest first. This is Ansible's precedence, as in
// VariableManager.get_vars.
func (s scope) definitions(name string, yield visitor) bool {
	usersCount, tasksCount := !s.ignoresUser(name), s.naming == 0
	return (!usersCount || inVars(s.play.run.ExtraVars, name, Definition{Origin: ExtraVars}, yield)) &&
		(!tasksCount || s.ofTasks(name, yield)) &&
		s.ofVarsFiles(name, yield) &&
		s.ofPlay(name, yield) &&
		(!usersCount || s.ofHost(name, yield) && s.ofGroups(name, yield)) &&
		s.ofRoles(name, RoleDefaults, yield)
}

// ofTasks yields the definitions that rank between vars_files and -e.
func (s scope) ofTasks(name string, yield visitor) bool {
	return s.ofSteps(name, Parameters, yield) &&
		s.ofFacts(name, SetFact, yield) &&
		s.ofFacts(name, IncludeVars, yield) &&
		s.ofSteps(name, TaskVars, yield) &&
		s.ofRoles(name, RoleVars, yield)
}

// forNames visits the entry for name, if there is one, or for everyName all entries in order.
func forNames[V any](entries map[string]V, name string, visit func(string, V) bool) bool {
	if name != everyName {
		v, ok := entries[name]
		return !ok || visit(name, v)
	}
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		if !visit(name, entries[name]) {
			return false
		}
	}
	return true
}

// inVars yields the definitions of name in vars, each like d.
func inVars(vars playbook.Vars, name string, d Definition, yield visitor) bool {
	return forNames(vars, name, func(name string, v *playbook.Var) bool {
		for _, one := range v.All() {
			if d.Name, d.code = name, one; !yield(d) {
				return false
			}
		}
		return true
	})
}

// inChoice yields the definitions of name in the files of a choice, each like d.
func inChoice(choice playbook.VarsChoice, name string, d Definition, yield visitor) bool {
	d.Doubtful = d.Doubtful || !choice.Certain
	for _, file := range slices.Backward(choice.Files) {
		whole := d
		whole.file, whole.IsFile, whole.Unreadable = file, true, file.Problem != "" && file.Vars == nil
		if !inVars(file.Vars, name, d, yield) || name == everyName && !yield(whole) {
			return false
		}
	}
	return true
}

// ofSteps looks in the vars of the steps around: the Parameters of includes and roles, or the TaskVars of tasks, blocks
// and imports.
func (s scope) ofSteps(name string, origin Origin, yield visitor) bool {
	for step := s.step; step != nil && !s.hostOnly; step = step.Parent {
		if step.Task.Vars != nil &&
			!inStep(step, name, func(d Definition) bool { return d.Origin != origin || yield(d) }) {
			return false
		}
	}
	return true
}

func inStep(step *playbook.Step, name string, yield visitor) bool {
	return forNames(step.Task.Vars, name, func(name string, v *playbook.Var) bool {
		d := Definition{Name: name, Origin: TaskVars, code: v, step: step}
		if v.Parameter || step.Task.IsDynamic() && !v.Applied || step.Task.Module == "include" {
			d.Origin = Parameters
		}
		return yield(d)
	})
}

func (s scope) ofPlay(name string, yield visitor) bool {
	if s.hostOnly {
		return true
	}
	for _, outer := range s.play.Imports {
		if !inVars(outer.Vars, name, Definition{Origin: PlayVars, header: outer}, yield) {
			return false
		}
	}
	return inVars(s.play.Play.Vars, name, Definition{Origin: PlayVars, header: s.play.Play}, yield)
}

// ofRoles yields the RoleVars or the RoleDefaults of the roles around the step, and then of those that the whole play
// sees.
func (s scope) ofRoles(name string, origin Origin, yield visitor) bool {
	if s.hostOnly {
		return true
	}
	lacks := func(role *playbook.Role) bool { return name != everyName && varsOf(role, origin)[name] == nil }
	step, index := s.step, 0
	if step != nil {
		// Its own conditions come before the role is read.
		if index = step.Index; step.Task.Kind == playbook.IncludeRole {
			step = step.Parent
		}
	}
	for ; step != nil; step = step.Parent {
		for _, role := range slices.Backward(step.Opens) {
			if !lacks(role) && !inRole(role, name, origin, yield) {
				return false
			}
		}
	}
	isPrivate := s.play.run.Inventory.Config.PrivateRoleVars
	for _, role := range slices.Backward(s.play.Body.Public) {
		if role.From > index || isPrivate && !role.Asked || lacks(role.Role) || s.naming > 0 && role.Include != nil {
			continue
		}
		isShown := func(d Definition) bool {
			truth := s.isIncluded(role)
			d.Doubtful = truth == jinja.Maybe
			return truth == jinja.False || yield(d)
		}
		if !inRole(role.Role, name, origin, isShown) {
			return false
		}
	}
	return true
}

// isIncluded returns whether any host has run the include that makes a role public. One is enough for all.
func (s scope) isIncluded(role playbook.PublicRole) jinja.Truth {
	if role.Include == nil || s.play.passing(role.Include).Best() == s.play.Hosts.Best() {
		return jinja.True
	}
	return s.truth(s.play.passing(role.Include).Best())
}

func inRole(role *playbook.Role, name string, origin Origin, yield visitor) bool {
	d := Definition{Origin: origin, Owner: role.Dir}
	if name != everyName {
		return inVars(varsOf(role, origin), name, d, yield)
	}
	files := role.DefaultsFiles
	if origin == RoleVars {
		files = role.VarsFiles
	}
	return inChoice(playbook.VarsChoice{Files: files(), Certain: true}, name, d, yield)
}

func varsOf(role *playbook.Role, origin Origin) playbook.Vars {
	if origin == RoleVars {
		return role.Vars()
	}
	return role.Defaults()
}

// ofFacts yields what earlier tasks have left for the host, latest first: by SetFact, which register shares, or by
// IncludeVars.
func (s scope) ofFacts(name string, origin Origin, yield visitor) bool {
	if s.host == nil {
		return true
	}
	plays := s.play.run.Plays
	for _, i := range slices.Backward(s.play.run.setters[name]) {
		if i <= s.play.index && i < len(plays) && !s.ofFactsIn(plays[i], name, origin, yield) {
			return false
		}
	}
	return true
}

func (s scope) ofFactsIn(play *Play, name string, origin Origin, yield visitor) bool {
	return forNames(play.Body.Facts, name, func(name string, steps []*playbook.Step) bool {
		if play == s.play {
			play.run.noteFactRead()
			earlier := before(steps, s.step)
			if later := steps[len(earlier):]; origin == SetFact && mayHaveRun(later, s.step) {
				return inTask(later[0], name, Definition{Doubtful: true, play: play}, yield)
			}
			steps = earlier
		}
		for i := len(steps) - 1; i >= 0; i-- { //nolint:modernize // slices.Backward would allocate on every read.
			if (steps[i].Loads != nil) == (origin == IncludeVars) && !s.ofFact(play, steps[i], name, yield) {
				return false
			}
		}
		return true
	})
}

// settersOf indexes the plays that set each variable, so that a read need not search all earlier plays.
func settersOf(program *playbook.Program) map[string][]int {
	setters := map[string][]int{}
	for i, slot := range program.Plays {
		setters[everyName] = append(setters[everyName], i)
		for name := range program.Body(slot.Play).Facts {
			setters[name] = append(setters[name], i)
		}
	}
	return setters
}

// mayHaveRun reports whether one of the steps that are laid out from at on may come before it:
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

// ofFact yields what one task has left for the host, if the host may have run it.
func (s scope) ofFact(play *Play, step *playbook.Step, name string, yield visitor) bool {
	v := step.Task.Facts[name]
	// These reach hosts that skip the task.
	if v != nil && v.Data == nil || play.runsOnce(step) || step.Task.DelegateTo != nil {
		return play.Hosts.Best() == Never || inTask(step, name, Definition{Doubtful: true, play: play}, yield)
	}
	level := s.host.level(play.passing(step))
	if level == Never {
		s.groupReads++ // Its groups kept the host from running the task.
	}
	truth := s.truth(level)
	return truth == jinja.False ||
		inTask(step, name, Definition{Doubtful: truth == jinja.Maybe || step.Looped, play: play}, yield)
}

// inTask yields the definitions of name that a task leaves behind, each like d.
func inTask(step *playbook.Step, name string, d Definition, yield visitor) bool {
	d.Origin, d.step = SetFact, step
	if step.Task.Facts[name] != nil {
		return inVars(step.Task.Facts, name, d, yield)
	}
	d.Origin = IncludeVars
	return step.Loads == nil || inChoice(*step.Loads, name, d, yield)
}
