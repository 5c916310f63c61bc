package flow

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/pattern"
	"github.com/invcheck/invcheck/pkg/internal/playbook"
)

// searchSteps limits the search of one task for lookups that fail, over all its hosts and items.
const searchSteps = 5 * MaxSteps

// tryLookups evaluates the parts of a task that may read a group which is missing or too small.
func (p *Play) tryLookups(step *playbook.Step, unmet playbook.Needs) {
	if step.End > step.Index+1 { // The steps under it are tried one by one.
		p.passing(step)
		return
	}
	task, budget := step.Task, searchSteps
	mayFail := func(texts ...*playbook.Text) bool {
		return p.run.follower.project.Index.TextNeeds(texts...).Overlaps(unmet)
	}
	texts := slices.DeleteFunc(slices.Clone(task.Texts), func(text *playbook.Text) bool { return !mayFail(text) })
	p.execute(step, func(s scope, level Level) {
		if budget <= 0 {
			p.run.exhaust(task.Span)
			return
		}
		if isForgiven(step) {
			level = min(level, Possible)
		}
		defer s.setCasual(s.setCasual(true))
		for _, text := range texts {
			s.settle(s.jinja.Force(s.template(text)), level)
		}
		for _, checks := range task.Checks {
			if mayFail(checks...) {
				s.conditions(checks, level)
			}
		}
		if task.Kind == playbook.Template || len(step.Templates) > 0 {
			files, level := s.templateFiles(level)
			for _, file := range files {
				if file != nil && file.Template != nil && mayFail(file.Template) {
					s.settle(s.jinja.Force(s.template(file.Template)), level)
				}
			}
		}
		budget -= MaxSteps - s.jinja.Steps
	})
}

func isForgiven(step *playbook.Step) bool {
	return step != nil && (step.Task.Forgiven || isForgiven(step.Parent))
}

// templateFiles returns what a task may render, and how surely.
func (s scope) templateFiles(level Level) ([]*playbook.File, Level) {
	if s.step.Task.Kind != playbook.Template {
		return s.step.Templates, min(level, Possible)
	}
	name := s.spell(s.step.Task.Args.Get("src"), Never)
	if !strings.Contains(name, hole) {
		return []*playbook.File{s.play.Body.TemplateFile(s.step, name)}, level
	}
	if len(s.step.Templates) <= 1 {
		return s.step.Templates, level
	}
	if loop := s.step.Task.Loop; loop != nil && loop.Plugin == "first_found" {
		return s.step.Templates, min(level, Possible)
	}
	// Any one of them may be for other hosts, or never be meant.
	return slices.DeleteFunc(slices.Clone(s.step.Templates), func(file *playbook.File) bool {
		return strings.Trim(filepath.Base(name), hole+".j2") == "" || !pattern.Glob("*"+globOf(filepath.Base(name)), file.Path)
	}), min(level, Dormant)
}
