package playbook

import (
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/syntax/jinja"
)

// TagSelection is what a command's --tags and --skip-tags ask for.
type TagSelection struct{ only, skip []string }

// SelectTags reads the values of --tags and of --skip-tags. It returns nil if there are none.
func SelectTags(only, skip []string) *TagSelection {
	if len(only)+len(skip) == 0 {
		return nil
	}
	if len(only) == 0 {
		only = []string{"all"}
	}
	return &TagSelection{splitTags(only), splitTags(skip)}
}

func splitTags(values []string) (tags []string) {
	for _, value := range values {
		for tag := range strings.SplitSeq(value, ",") {
			tags = append(tags, strings.TrimSpace(tag))
		}
	}
	return tags
}

// Runs reports whether a task with these tags is selected. The answer is Maybe if a templated tag could change it.
func (s *TagSelection) Runs(tags []string) jinja.Truth {
	literal := slices.DeleteFunc(slices.Clone(tags), jinja.IsTemplated)
	runs := s.selects(literal)
	if len(literal) < len(tags) {
		for _, guess := range slices.Concat(s.only, s.skip, []string{"always", "never"}) {
			if s.selects(append(slices.Clip(literal), guess)) != runs {
				return jinja.Maybe
			}
		}
	}
	return jinja.TruthOf(runs)
}

// selects applies the rules of "Tags" in Ansible's manual, where a task without tags has the tag untagged.
func (s *TagSelection) selects(tags []string) bool {
	has := func(tag string) bool { return slices.Contains(tags, tag) }
	isTagged := slices.ContainsFunc(tags, func(tag string) bool { return tag != "untagged" })
	covers := func(asked string) bool {
		return asked == "all" || asked == "tagged" && isTagged || asked == "untagged" && !isTagged
	}
	isAsked := has("always") || slices.ContainsFunc(s.only, has) || !has("never") && slices.ContainsFunc(s.only, covers)
	if slices.Contains(s.skip, "all") {
		return isAsked && has("always") && !slices.Contains(s.skip, "always")
	}
	return isAsked && !slices.ContainsFunc(s.skip, has) && !slices.ContainsFunc(s.skip, covers)
}

// Tags returns the tags that are written on a play or an import.
func (p *Play) Tags() []string { return tagsOf(p.tags) }

// Tags returns the tags that are written on a task, a block or a role entry.
func (t *Task) Tags() []string { return tagsOf(t.tags) }

// PassedTags returns the tags that the tasks under t inherit from it. An include passes on those of its apply only.
func (t *Task) PassedTags() []string {
	if !t.IsDynamic() {
		return t.Tags()
	}
	if apply := t.Args.Get("apply"); apply != nil && apply.node.IsMap() {
		return tagsOf(apply.node.Get("tags"))
	}
	return nil
}
