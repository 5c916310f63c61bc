package rules

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/ansible/ansiblecfg"
	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/closure"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
	"github.com/invcheck/invcheck/pkg/internal/eval/reads"
)

// override is a definition that hides the inventory's value of a variable from a task that reads it.
type override struct {
	*playbook.Var
	// source describes the definition in a message. task is nil for a role's vars.
	source string
	task   *playbook.Task
	// hosts are the hosts of the play that reads the variable.
	hosts flow.Hosts
}

// overrideSearch follows the reads of one variable through runs.
type overrideSearch struct {
	index  *reads.Index
	config *ansiblecfg.Config
	name   string
	// dependents are the variables and templates through which a task may read it.
	dependents closure.Set[string]
	// loaded are the files that include_vars may load. Their values have the precedence of include_vars.
	loaded map[string]bool
	bodies map[*playbook.Body]playReads
}

// playReads is what one play does with the variable.
type playReads struct {
	// early is set if a task may read it before the play overrides it.
	early bool
	// winners are the overrides that later reads get, and fact is the one that lasts beyond the play.
	winners []override
	fact    *override
}

// inRuns returns the overrides that tasks read, and the hosts on which a task may read the inventory's value. It
// returns early, with no overrides, once those are all the inventory's hosts.
func (s *overrideSearch) inRuns(runs []*flow.Run, all flow.Hosts) (winners []override, usedBy flow.Hosts) {
	s.loaded = map[string]bool{}
	s.bodies = map[*playbook.Body]playReads{}
	for _, run := range runs {
		var facts []override
		for _, play := range run.Plays {
			hosts, found := play.Hosts.Dormant, s.inPlay(play.Body)
			for _, outer := range play.Imports {
				found.early = found.early || s.isReadBy(outer.When)
			}
			if found.fact != nil && slices.ContainsFunc(play.Imports, isConditional) {
				found.fact = nil // The play's reads are skipped along with the override, but later plays are not.
			}
			for _, winner := range found.winners {
				winner.hosts = hosts
				winners = append(winners, winner)
			}
			if found.early {
				for _, fact := range facts {
					fact.hosts, hosts = fact.hosts.And(hosts), hosts.Without(fact.hosts)
					winners = append(winners, fact)
				}
				if usedBy.AddAll(hosts); all.Without(usedBy).Empty() {
					return nil, usedBy
				}
			}
			if found.fact != nil {
				fact := *found.fact
				fact.hosts = play.Hosts.Sure
				facts = append(facts, fact)
			}
		}
	}
	return winners, usedBy
}

func isConditional(imported *playbook.Play) bool { return len(imported.When) > 0 }

func (s *overrideSearch) inPlay(body *playbook.Body) playReads {
	found, isKnown := s.bodies[body]
	if isKnown {
		return found
	}
	setAt := len(body.Steps)
	for _, step := range body.Facts[s.name] {
		if step.Loads != nil {
			for _, file := range step.Loads.Files {
				s.loaded[file.Path] = true
			}
		}
		if v := setBy(step, s.name); v != nil && found.fact == nil {
			found.fact = &override{Var: v, source: step.Task.Module, task: step.Task}
			setAt = step.Index
		}
	}
	found.early = s.isReadBy(body.Play.Rendered)
	for _, step := range s.index.StepsReading(body, s.dependents) {
		winner := found.fact
		if step.Index <= setAt {
			winner = s.roleVar(body, step)
		}
		if winner == nil {
			found.early = true
			break
		}
		if !slices.ContainsFunc(found.winners, func(other override) bool { return other.Var == winner.Var }) {
			found.winners = append(found.winners, *winner)
		}
	}
	s.bodies[body] = found
	return found
}

func (s *overrideSearch) isReadBy(texts []*playbook.Text) bool {
	return slices.ContainsFunc(texts, func(text *playbook.Text) bool {
		return slices.ContainsFunc(text.Reads, s.dependents.Has)
	})
}

// roleVar returns the variable in the vars of a role that a step sees, or nil.
func (s *overrideSearch) roleVar(body *playbook.Body, step *playbook.Step) *override {
	var roles []*playbook.Role
	for _, role := range body.Public {
		if role.Include == nil && (role.Asked || !s.config.PrivateRoleVars) {
			roles = append(roles, role.Role)
		}
	}
	if step.Task.Kind == playbook.IncludeRole { // Its own conditions come before the role is read.
		step = step.Parent
	}
	var around []*playbook.Role
	for ; step != nil; step = step.Parent {
		around = slices.Concat(step.Opens, around)
	}
	for _, role := range slices.Backward(append(roles, around...)) {
		if v := role.Vars()[s.name]; v != nil {
			return &override{Var: v, source: fmt.Sprintf("the vars of role %q", filepath.Base(role.Dir))}
		}
	}
	return nil
}

// setBy returns the value that a set_fact or an include_vars assigns on every host of its play, or nil.
func setBy(step *playbook.Step, name string) *playbook.Var {
	v := step.Task.Facts[name]
	if step.Loads != nil && step.Loads.Certain {
		for _, file := range step.Loads.Files {
			v = cmp.Or(file.Vars[name], v)
		}
	}
	if v == nil || v.Data == nil || step.Looped || step.IgnoresErrors || step.Keywords.Never {
		return nil
	}
	if slices.ContainsFunc(v.Data.Texts, func(text *playbook.Text) bool { return slices.Contains(text.Reads, name) }) {
		return nil // It builds on the inventory's value.
	}
	for ; step != nil; step = step.Parent {
		if len(step.Task.When) > 0 || step.Choice != nil || step.OnDemand || step.Task.DelegateTo != nil {
			return nil
		}
	}
	return v
}
