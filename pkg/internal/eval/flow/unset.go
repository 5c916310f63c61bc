package flow

import (
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/syntax/jinja"
)

// trace is what an evaluation has read.
type trace struct {
	// read are the definitions whose values were used, and unset the variables that had none.
	read  []Definition
	unset []string
}

// UnsetInPattern returns the variables that the play's hosts read and find unset, and whether Ansible stops at that.
func (p *Play) UnsetInPattern() (names []string, stops bool) {
	if p.Play.Hosts == nil {
		return nil, false
	}
	s := scope{evaluation: p.newEvaluation(nil), play: p}
	s.trace = new(trace)
	for _, text := range p.Play.Hosts.Texts {
		_, isUndefined := s.jinja.Force(s.template(text)).(jinja.Undefined)
		stops = stops || isUndefined
	}
	return slices.Compact(slices.Sorted(slices.Values(s.trace.unset))), stops
}

// InventoryDefinitions returns what the inventory's hosts and groups say of a variable, as the play would see it for
// some host.
func (p *Play) InventoryDefinitions(name string) []Definition {
	return distinct(gather(func(yield visitor) bool {
		p.run.state.fleet.inInventory(p.Body.Dir, name, yield)
		return true
	}))
}

// UnsetAt returns the unset variable on which a step's text fails for a host that may reach it, or "".
func (p *Play) UnsetAt(step *playbook.Step, text *playbook.Text, h inventory.HostID) string {
	s := p.newEvaluation(&class{host: h, alone: true}).scopeAt(step)
	s.trace = new(trace)
	undefined, fails := s.jinja.Force(s.template(text)).(jinja.Undefined)
	if !fails || step.IgnoresErrors || !slices.Contains(s.trace.unset, undefined.Name) ||
		p.passing(step).Level(h) < Possible {
		return ""
	}
	return undefined.Name
}

// HasBlankPattern reports whether the play's hosts are a template that gives an empty string, which Ansible refuses.
func (p *Play) HasBlankPattern() bool {
	return len(p.Terms) == 0 && p.Play.Hosts.Text() != nil && slices.Equal(p.renderPattern(), []string{""})
}

// UnreadSetterBefore returns a task that may run before a step and define any variable, or nil: one whose module was
// not read, or one that may write a file of variables.
func (p *Play) UnreadSetterBefore(step *playbook.Step) *playbook.Task {
	plays, files := p.run.Plays[:p.index+1], []string{inventory.GroupVarsDir, inventory.HostVarsDir}
	for _, play := range plays {
		files = append(files, play.Body.VarsFileNames()...)
	}
	files = lists.Unique(files)
	for _, play := range plays {
		for _, other := range play.Body.Steps {
			isEarlier := play != p || other.Index < step.Index || mayHaveRun([]*playbook.Step{other}, step)
			if isEarlier && (p.run.follower.plugins().IsUnknownModule(other) || other.Task.MayWrite(files)) &&
				play.passing(other).Best() >= Possible {
				return other.Task
			}
		}
	}
	return nil
}
