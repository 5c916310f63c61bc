package flow

import (
	"context"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/syntax/jinja"
)

// Route is a task that runs somewhere other than on each host of its play.
type Route struct {
	Task *playbook.Task
	// Keywords are what sends it there, on the task or around it.
	Keywords []string
	// Targets are in order of first use.
	Targets []Target

	places map[Target]int
}

// Target is a machine on which a task runs. If it is neither a Host nor the Controller, it is not known before the run.
type Target struct {
	Host       string
	Controller bool
	Level      Level
}

func (r *Route) add(t Target, level Level) {
	i, ok := r.places[t]
	if !ok {
		i = len(r.Targets)
		r.places[t], r.Targets = i, append(r.Targets, t)
	}
	r.Targets[i].Level = max(r.Targets[i].Level, level)
}

// Routes returns the play's tasks that run elsewhere, each once, without those that no host reaches.
func (p *Play) Routes(ctx context.Context) []*Route {
	if p.Hosts.Best() < Possible {
		return nil
	}
	var routes []*Route
	byTask := map[*playbook.Task]*Route{}
	for _, step := range p.Body.Steps {
		switch task := step.Task; {
		case ctx.Err() != nil:
			return nil
		case runsOnMachine(task):
			if byTask[task] == nil {
				byTask[task] = &Route{Task: task, places: map[Target]int{}}
				routes = append(routes, byTask[task])
			}
			p.route(step, byTask[task])
		}
	}
	return slices.DeleteFunc(routes, func(r *Route) bool { return r.Targets == nil })
}

// runsOnMachine reports whether a task runs a module on a machine.
func runsOnMachine(task *playbook.Task) bool {
	return task.Kind == playbook.Template ||
		task.Kind == playbook.Other && !slices.Contains(controllerModules, task.Module)
}

// controllerModules are the modules that never leave Ansible's own process, wherever they are sent.
var controllerModules = strings.Fields("assert debug fail pause set_stats validate_argument_spec")

// routing is the keywords that decide where a step runs.
type routing struct {
	delegateTo               *playbook.Data
	localAction, local, once bool
}

func (p *Play) routing(step *playbook.Step) routing {
	r := routing{local: p.Play.Local, once: p.runsOnce(step), localAction: step.Task.LocalAction}
	for ; step != nil; step = step.Parent {
		delegateTo, local := step.Task.Applied()
		if !step.Task.IsDynamic() { // An include keeps its own keywords to itself.
			delegateTo, local = step.Task.DelegateTo, step.Task.Local && !step.Task.LocalAction
		}
		if r.local = r.local || local; r.delegateTo == nil && !r.localAction {
			r.delegateTo = delegateTo
		}
	}
	return r
}

func (r routing) keywords() []string {
	var words []string
	add := func(isSet bool, word string) {
		if isSet {
			words = append(words, word)
		}
	}
	add(r.delegateTo != nil, "delegate_to")
	add(r.localAction, "local_action")
	add(r.local, "connection: local")
	add(r.once, "run_once")
	return words
}

func (p *Play) route(step *playbook.Step, route *Route) {
	r := p.routing(step)
	if r == (routing{}) {
		return
	}
	p.executeFrom(Possible, step, func(s scope, level Level) {
		if target, isElsewhere := s.target(r); isElsewhere {
			route.add(target, level)
			for _, word := range r.keywords() {
				if !slices.Contains(route.Keywords, word) {
					route.Keywords = append(route.Keywords, word)
				}
			}
		}
	})
}

// target returns where the scope's host has a task run, and whether that is worth telling.
func (s scope) target(r routing) (Target, bool) {
	name := ""
	if r.localAction {
		name = "localhost"
	} else if r.delegateTo != nil && !s.isOwnName(r.delegateTo) {
		name = s.renderName(r.delegateTo)
	}
	if strings.Contains(name, unknownPart) {
		return Target{}, true
	}
	machine := s
	if name != "" {
		h, isKnown := s.state().anyHostID(name)
		if !isKnown {
			return Target{Host: name}.orController(r.local), true
		}
		if !s.host.is(h) {
			machine.host = &class{host: h, alone: true}
			return Target{Host: name}.orController(inventory.IsLocalhost(name) || machine.isLocal(r.local)), true
		}
	}
	if s.isLocal(r.local) && r.local {
		return Target{Controller: true}, !s.isLocal(false)
	}
	if !r.once || s.play.Hosts.Possible.Len() == 1 && !s.play.Hosts.Possible.Has(Anyone) {
		return Target{}, false
	}
	own, _ := hostName{s}.Force().(string)
	return Target{Host: own}, true
}

// isOwnName reports whether a value is inventory_hostname, without splitting the class by name.
func (s scope) isOwnName(d *playbook.Data) bool {
	v := s.data(d)
	if template, ok := v.(deferred); ok {
		v = template.Force()
	}
	name, ok := v.(hostName)
	return ok && name.host == s.host
}

func (t Target) orController(isLocal bool) Target {
	if isLocal {
		return Target{Controller: true}
	}
	return t
}

// isLocal reports whether Ansible reaches the scope's host without leaving the controller. A variable beats the
// keyword.
func (s scope) isLocal(byKeyword bool) bool {
	if connection, ok := jinja.Str(s.jinja.Force(s.Lookup("ansible_connection"))); ok {
		return jinja.ShortName(connection) == "local"
	}
	local, _ := s.state().anyHostID("localhost")
	return byKeyword || s.host.is(local)
}
