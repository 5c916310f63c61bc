package flow

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/pattern"
	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
)

// searchSteps limits the search of one task for lookups that fail, over all its hosts and items.
const searchSteps = 5 * MaxSteps

// checkLookups evaluates the parts of a task that may read a group which is missing or too small.
func (p *Play) checkLookups(step *playbook.Step) {
	task, budget := step.Task, searchSteps
	mayFail := func(texts ...*playbook.Text) bool {
		return p.run.follower.uncached || p.run.follower.project.Index.TextNeeds(texts...).Overlaps(p.unmetNeeds)
	}
	if step.End > step.Index+1 { // The steps under it are tried one by one.
		p.passing(step)
		return
	}
	texts := lists.Keep(task.Texts, func(text *playbook.Text) bool { return mayFail(text) })
	p.execute(step, func(s scope, level Level) {
		if budget <= 0 {
			p.run.exhaust(task.Span)
			return
		}
		defer s.setTextOnly(s.setTextOnly(true))
		for _, text := range texts {
			s.recordFailures(s.failure(text), level)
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
					s.recordFailures(s.failure(file.Template), level)
				}
			}
		}
		budget -= MaxSteps - s.jinja.Steps
	})
}

// checkImportConditions evaluates the conditions of the play's imports, which Ansible hands to each of its tasks.
func (p *Play) checkImportConditions() {
	if len(p.Body.Steps) > 0 &&
		slices.ContainsFunc(p.Imports, func(outer *playbook.Play) bool { return p.mayFail(outer.When...) }) {
		p.passing(nil)
	}
}

// mayFail reports whether some texts may read a group that is missing or too small as the play starts.
func (p *Play) mayFail(texts ...*playbook.Text) bool {
	return !p.unmet(p.run.follower.project.Index.TextNeeds(texts...)).Empty()
}

// checkDelegate evaluates a task's delegate_to, as TaskExecutor._calculate_delegate_to does before the conditions.
// It is only possible that this fails, since code that is written for an older release relies on the conditions.
func (p *Play) checkDelegate(step *playbook.Step) {
	to := step.Task.DelegateTo.Text()
	if to == nil || step.Looped || p.isTaggedOut(step) || !p.mayFail(to) ||
		p.release().ForgivesDelegateOfSkippedTask() {
		return
	}
	p.forClasses(p.queuedAt(step).atMost(Possible), Dormant, func(e *evaluation, level Level) {
		defer e.setTextOnly(e.setTextOnly(true))
		e.recordFailures(e.scopeAt(step).failure(to), level)
	})
}

// templateFiles returns what a task may render, and how surely.
func (s scope) templateFiles(level Level) ([]*playbook.File, Level) {
	if s.step.Task.Kind != playbook.Template {
		return s.step.Templates, min(level, Possible)
	}
	name := s.renderName(s.step.Arg("src"))
	if !strings.Contains(name, unknownPart) {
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
		return strings.Trim(strings.TrimSuffix(filepath.Base(name), ".j2"), unknownPart+".") == "" ||
			!pattern.Glob("*"+globOf(filepath.Base(name)), file.Path)
	}), min(level, Dormant)
}
