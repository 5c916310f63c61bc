package flow

import (
	"fmt"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
)

// tagCeiling returns the highest level at which tags let a step run, or with no step any of the play's tasks.
// If the run selects no tags, a task with the tag never is Dormant, since another command may ask for it.
func (p *Play) tagCeiling(step *playbook.Step) Level {
	switch {
	case p.run.Tags == nil && p.isTaggedNever(step):
		return Dormant
	case p.run.Tags == nil:
		return Sure
	case step == nil:
		return p.tagLevels.play
	}
	return p.tagLevels.steps[step.Index]
}

// isTaggedOut reports whether tags keep a step, and all under it, from running.
func (p *Play) isTaggedOut(step *playbook.Step) bool { return p.tagCeiling(step) <= Dormant }

// IsLeftOut reports whether the run's --tags or --skip-tags surely leave a step out.
// With no step, it reports whether the play has tasks and all of them are left out.
func (p *Play) IsLeftOut(step *playbook.Step) bool {
	if step == nil {
		return len(p.Body.Steps) > 0 && p.tagCeiling(nil) == Never
	}
	for ; step != nil; step = step.Parent {
		if p.tagCeiling(step) == Never {
			return true
		}
	}
	return false
}

// tagLevels say how surely a run's selection of tags includes each step of a play, and any of them.
type tagLevels struct {
	steps []Level
	play  Level
}

// applyTags sets tagLevels, which runs with the same tags share.
func (p *Play) applyTags() {
	if p.run.Tags == nil {
		return
	}
	playTags, f := p.tags(), p.run.follower
	key := tagsKey{p.Body, fmt.Sprintf("%q %q", playTags, p.run.Tags)}
	p.tagLevels = remember(f, &f.tagLevels, key, func() *tagLevels { return p.findTagLevels(playTags) })
}

// tagsKey is a play, with the tags that its tasks inherit and those that a run selects.
type tagsKey struct {
	body *playbook.Body
	tags string
}

// findTagLevels follows Ansible, which selects only tasks and includes. So a block, an import or a role counts as
// selected if something in it is.
func (p *Play) findTagLevels(playTags []string) *tagLevels {
	levels := &tagLevels{steps: make([]Level, len(p.Body.Steps))}
	for _, step := range slices.Backward(p.Body.Steps) {
		level := &levels.steps[step.Index]
		switch {
		case isHandler(step): // A handler runs when it is notified, whatever its tags.
			*level = Sure
			continue
		case step.Task.Executes() || step.Task.Kind == playbook.Meta:
			*level = p.selectedAt(step.Parent, append(step.Task.Tags(), playTags...))
		case step.Unread != nil: // Its tasks may have any tags.
			*level = Sure
		}
		if step.Parent == nil {
			levels.play = max(levels.play, *level)
		} else {
			levels.steps[step.Parent.Index] = max(levels.steps[step.Parent.Index], *level)
		}
	}
	return levels
}

// tags returns the tags that all tasks of the play inherit.
func (p *Play) tags() []string {
	tags := p.Play.Tags()
	for _, outer := range p.Imports {
		tags = append(tags, outer.Tags()...)
	}
	return tags
}

// TagsOf returns a step's own tags and those that it inherits.
func (p *Play) TagsOf(step *playbook.Step) []string {
	return inheritTags(step.Parent, append(step.Task.Tags(), p.tags()...))
}

// selectedAt returns how surely a task with these tags is selected, once it inherits those of outer and its parents.
// A role that is called twice is laid out once, so its tasks may also run for the tags of the later call.
func (p *Play) selectedAt(outer *playbook.Step, tags []string) Level {
	var later Level
	for ; outer != nil; outer = outer.Parent {
		for _, repeat := range outer.Repeats {
			later = max(later, Possible.when(p.run.Tags.Runs(inheritTags(repeat, tags))))
		}
		tags = append(tags, outer.Task.PassedTags()...)
	}
	return max(later, Sure.when(p.run.Tags.Runs(tags)))
}

func inheritTags(outer *playbook.Step, tags []string) []string {
	for tags = slices.Clone(tags); outer != nil; outer = outer.Parent {
		tags = append(tags, outer.Task.PassedTags()...)
	}
	return tags
}
