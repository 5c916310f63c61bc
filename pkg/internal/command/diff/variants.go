package diff

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/pattern"
	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/bitset"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
)

// A playbook for app_{{ env | default('staging') }} is run once for each environment, with another -e. This file adds
// those runs, since each has its own hosts and often its own vars_files.

// variant is the extra variable of such a run. The zero variant is the run without it.
type variant struct{ name, value string }

// selectorOf returns the one variable that completes a group's name in a play's pattern, if nothing sets it,
// and the globs of the names that it may give. isRequired is set if it has no default.
func selectorOf(play *flow.Play) (name string, globs []string, isRequired bool) {
	if play.Play.Hosts == nil || len(play.Play.Hosts.Texts) == 0 {
		return "", nil, false
	}
	unset, stops := play.UnsetInPattern()
	globs = familiesOf(play)
	if len(unset) != 1 || len(globs) == 0 ||
		slices.ContainsFunc(globs, func(glob string) bool { return strings.Count(glob, "*") != 1 }) ||
		slices.ContainsFunc(
			play.Play.Hosts.Texts,
			func(t *playbook.Text) bool { return !slices.Equal(t.Reads, unset) },
		) {
		return "", nil, false
	}
	return unset[0], globs, stops
}

func familiesOf(play *flow.Play) (globs []string) {
	for _, use := range play.Play.Terms {
		if use.Term.Op == pattern.Union && playbook.IsSpecific(use.Family) {
			globs = append(globs, use.Family)
		}
	}
	return globs
}

// variantsOf returns the variants that give a play of run another group. isRequired is set if run fails without one.
func variantsOf(run *flow.Run) (variants []variant, isRequired bool) {
	for _, play := range run.Plays {
		name, globs, stops := selectorOf(play)
		for _, glob := range globs {
			prefix, suffix, _ := strings.Cut(glob, "*")
			groups := lists.Keep(run.Inventory.GroupNames(), func(group string) bool {
				return pattern.Glob(glob, group) && isPlainTerm(group)
			})
			for _, group := range groups {
				if value := group[len(prefix) : len(group)-len(suffix)]; value != "" &&
					!slices.Contains(play.Groups(), group) && !isPartOf(run, group, groups) {
					variants, isRequired = append(variants, variant{name, value}), isRequired || stops
				}
			}
		}
	}
	return lists.Unique(variants), isRequired
}

// isPartOf reports whether a group only divides one of others, as app_production_workers divides app_production.
func isPartOf(run *flow.Run, group string, others []string) bool {
	return slices.ContainsFunc(others, func(other string) bool {
		return strings.HasPrefix(group, other+"_") &&
			bitset.Of(run.Inventory.HostsOf(group)...).Without(bitset.Of(run.Inventory.HostsOf(other)...)).Empty()
	})
}

// withVariants returns the runs of both sides, with those of the variants that the new side has.
func withVariants(ctx context.Context, pair versionPair, oldRuns, newRuns runs) (before, after runs) {
	before, after = runsOf(nil), runsOf(nil)
	replaced := map[runKey]bool{}
	for _, run := range newRuns.all {
		variants, isRequired := variantsOf(run.Run)
		if replaced[run.key] = isRequired; !isRequired {
			after.add(run.key, run.Run)
		}
		for _, v := range variants {
			key := run.key
			key.variant = v
			after.add(key, pair.after.followWith(ctx, run.Run, v))
			if old := oldRuns.like(run); old != nil {
				before.add(key, pair.before.followWith(ctx, old, v))
			}
		}
	}
	for _, run := range oldRuns.all {
		if !replaced[run.key] {
			before.add(run.key, run.Run)
		}
	}
	return before, after
}

func (v *version) followWith(ctx context.Context, run *flow.Run, extra variant) *flow.Run {
	pair := *run.Pair
	pair.ExtraVars = maps.Clone(playbook.StringValue(extra.name, extra.value, source.Span{}).Vars)
	maps.Copy(pair.ExtraVars, run.ExtraVars)
	return v.follower.Follow(ctx, pair, flow.Options{})
}

// targets returns the hosts that a play may get. If several variables that nothing sets complete a group's name,
// there are no variants, and the hosts of all groups that fit count.
func (c *comparison) targets(play *flow.Play) flow.Hosts {
	if play.Play.Hosts == nil || len(play.Play.Hosts.Texts) == 0 {
		return play.Hosts.Possible
	}
	return c.playTargets.Get(play, func() flow.Hosts {
		hosts, inv := play.Hosts.Possible, play.Run().Inventory
		unset, _ := play.UnsetInPattern()
		if selector, _, _ := selectorOf(play); selector != "" || len(unset) == 0 {
			return hosts
		}
		for _, glob := range familiesOf(play) {
			for _, group := range inv.GroupNames() {
				if pattern.Glob(glob, group) {
					hosts = hosts.Or(bitset.Of(inv.HostsOf(group)...))
				}
			}
		}
		return hosts
	})
}

// openVarsFiles returns the files that a play's vars_files may load with some -e that no variant covers.
func openVarsFiles(play *flow.Play, index *playbook.Index) (files []*playbook.File) {
	var covered []string
	if selector, _, _ := selectorOf(play); selector != "" {
		covered = append(covered, selector)
	}
	isOpen := func(name string) bool {
		isCovered := slices.Contains(covered, name) || play.Run().ExtraVars[name] != nil
		return !isCovered && !index.Defines(name) && !playbook.IsBuiltIn(name)
	}
	for _, choice := range play.Body.VarsFiles {
		if slices.ContainsFunc(choice.Names, func(name *playbook.Data) bool {
			return slices.ContainsFunc(
				name.Texts,
				func(t *playbook.Text) bool { return slices.ContainsFunc(t.Reads, isOpen) },
			)
		}) {
			files = append(files, choice.Files...)
		}
	}
	return files
}
