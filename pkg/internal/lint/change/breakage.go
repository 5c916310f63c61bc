package change

import (
	"net/netip"
	"path/filepath"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/pattern"
	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/edit/rewrite"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// This file finds the places that still name what a change removed.

// breakage is a place that still names what the change removed.
type breakage struct {
	rule string
	span source.Span
	// isNeeded is set for a play that targets the name, and for a lookup that fails without it.
	isNeeded bool
	effect   string
	// use is nil for a file of variables, and for a variable's value.
	use *playbook.Use
}

// usesOf returns the places in code and in the values of variables that name what was removed.
func (p *projectChange) usesOf(r removal) (broken []breakage) {
	seen := map[source.Span]bool{}
	for _, use := range p.uses().byName[r.name] {
		if !seen[use.Span] && (use.Kind == playbook.Term || use.Kind.NeedsHost() == r.isHost) {
			seen[use.Span], broken = true, append(broken, p.breakageAt(use))
		}
	}
	for _, use := range p.uses().patterns {
		if p.matchedOnly(use.Term, r) {
			b := p.breakageAt(use)
			b.use = nil // A fix must not replace the whole glob.
			broken = append(broken, b)
		}
	}
	if r.isHost {
		for _, b := range p.shortNameUses(r.name) {
			seen[b.span], broken = true, append(broken, b)
		}
	}
	if _, err := netip.ParseAddr(r.name); r.isHost && err != nil { // An address may have other uses than a host's name.
		for _, v := range p.uses().values()[r.name] {
			if !seen[v.span] && !p.isStillAddress(r) {
				broken = append(
					broken,
					breakage{rule: ruleHost, span: v.span, effect: "the variable " + v.variable + " still names it"},
				)
			}
		}
	}
	return broken
}

// matchedOnly reports whether a glob matched the removed name, and matches nothing in any inventory now.
func (p *projectChange) matchedOnly(term pattern.Term, r removal) bool {
	if r.from.Before == nil || term.IsRegex() || !pattern.Glob(term.Name, r.name) {
		return false
	}
	return !slices.ContainsFunc(p.remaining(), func(inv *project.Inventory) bool {
		_, matched, _ := term.Select(inv)
		return matched
	})
}

// isStillAddress reports whether a removed host's name is now the ansible_host of a host with another name.
func (p *projectChange) isStillAddress(r removal) bool {
	inv := r.from.After
	return inv != nil && slices.ContainsFunc(inv.Files, func(path string) bool {
		file, err := p.After.Tree.Read(path)
		return err == nil &&
			slices.ContainsFunc(source.NewWordFinder([]string{r.name}).In(file.Span(0, len(file.Text))), isAddressValue)
	})
}

func isAddressValue(word source.Span) bool {
	return strings.HasSuffix(strings.TrimRight(word.File.Text[:word.Start], " \t:=\"'"), "ansible_host")
}

func (p *projectChange) breakageAt(use *playbook.Use) breakage {
	b := breakage{rule: ruleGroup, span: use.Span, use: use, effect: "this condition or fallback no longer finds it"}
	switch use.Kind {
	case playbook.Term:
		b.effect = "this term matches nothing now"
		if use.Play != nil {
			b.rule, b.isNeeded = rulePattern, use.Term.Op != pattern.Exclude && (!use.Default || p.fallsBack(use))
		}
		if b.isNeeded {
			b.effect = "the play no longer gets those hosts, and Ansible only warns"
		}
	case playbook.Lookup, playbook.Fallback:
		if b.isNeeded = p.fails(use); b.isNeeded {
			b.effect = "this lookup fails now"
		}
	case playbook.HostLookup:
		if b.rule, b.isNeeded = ruleHost, !use.Guarded; b.isNeeded {
			b.effect = "this lookup fails now"
		}
	case playbook.HostTest:
		b.rule, b.effect = ruleHost, "no host has that name now, so this condition always has the same result"
	case playbook.Delegate:
		b.rule, b.effect = ruleHost, "the task is still delegated to it, now without its variables"
	}
	return b
}

// fallsBack reports whether a play targets the default() in its hosts, as it does unless every run sets the variable.
func (p *projectChange) fallsBack(use *playbook.Use) bool {
	isFollowed := false
	for _, run := range p.runs() {
		for _, play := range run.Plays {
			if play.Play != use.Play {
				continue
			}
			if slices.ContainsFunc(play.Terms, func(term flow.Term) bool { return term.Name == use.Name }) {
				return true
			}
			isFollowed = true
		}
	}
	return !isFollowed
}

// fails reports whether a lookup of a missing group stops a run. Without a run to follow, it goes by the nearest guard.
func (p *projectChange) fails(use *playbook.Use) bool {
	isFollowed := false
	for _, run := range p.runs() {
		isFollowed = isFollowed || !run.Inventory.IsPlaceholder()
		if slices.ContainsFunc(run.Failures, func(f *flow.Failure) bool {
			return f.Group == use.Name && f.Level >= flow.Possible && (f.Span == use.Span || f.Span == use.Via)
		}) {
			return true
		}
	}
	return !isFollowed && use.Kind == playbook.Lookup && !use.Guarded
}

// varsEntriesOf returns the files in group_vars or host_vars that are named for a removed name,
// and that no inventory with that name reads.
func (p *projectChange) varsEntriesOf(removals []removal) (broken []breakage) {
	name, isHost := removals[0].name, removals[0].isHost
	for _, later := range p.after {
		for _, folder := range later.VarsFolders {
			if folder.ForHosts != isHost {
				continue
			}
			for _, entry := range rewrite.VarsEntries(later, folder.Path, name) {
				if path := entry.Span.Path(); p.isOrphan(later, folder, removals) && !p.isLoadedByPath(path) {
					broken = append(
						broken,
						breakage{rule: ruleVars, span: entry.Span, effect: "Ansible no longer loads these variables"},
					)
				}
			}
		}
	}
	return broken
}

func (p *projectChange) isOrphan(later *project.Project, folder *project.VarsFolder, removals []removal) bool {
	readers := slices.Clone(folder.Inventories)
	for _, inv := range later.Siblings() {
		if folder.BesidePlaybook || slices.ContainsFunc(inv.VarsDirs, func(dir string) bool {
			return p.After.Tree.Real(filepath.Join(dir, filepath.Base(folder.Path))) == p.After.Tree.Real(folder.Path)
		}) {
			readers = append(readers, inv)
		}
	}
	lostIt := func(r removal) bool { return r.from.After == nil || slices.Contains(readers, r.from.After.Inventory) }
	return slices.ContainsFunc(removals, lostIt) &&
		!slices.ContainsFunc(readers, func(inv *project.Inventory) bool { return inv.MayDefine(removals[0].name) })
}

// isLoadedByPath reports whether a play loads path, or a file in it, with vars_files or include_vars.
func (p *projectChange) isLoadedByPath(path string) bool {
	if !p.After.Tree.IsDir(path) {
		return len(p.uses().playbooks[path]) > 0
	}
	entries, _ := p.After.Tree.List(path)
	return slices.ContainsFunc(
		entries,
		func(e source.Entry) bool { return !e.Link && p.isLoadedByPath(source.Join(path, e.Name)) },
	)
}
