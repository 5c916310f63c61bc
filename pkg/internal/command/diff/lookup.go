package diff

import (
	"maps"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
	"github.com/invcheck/invcheck/pkg/internal/eval/reads"
	"github.com/invcheck/invcheck/pkg/internal/syntax/value"
	"github.com/invcheck/invcheck/pkg/internal/syntax/yamlsrc"
)

// compareViews compares the inventory's own variables. It looks a variable up once for a class of hosts,
// and again for each host that sets one of that name itself.
func (v *variableChanges) compareViews(before, after view) *viewPair {
	p := &viewPair{
		variableChanges: v, before: before, after: after, changes: changeSet{}, changed: hostsByName{},
		playbooks: map[string]*playbookChanges{}, editedInGroups: map[string][]string{},
	}
	type inherited struct {
		name    string
		isKnown bool
		changes []*variableChange
	}
	ofClass := map[*class][]inherited{}
	for i, class := range p.classes() {
		h := inventory.HostID(i)
		old, stays := p.oldID(h)
		if !stays || p.ctx.Err() != nil {
			continue
		}
		if ofClass[class] == nil {
			ofClass[class] = lists.Map(
				class.allSuspects(),
				func(name string) inherited { return inherited{name: name} },
			)
		}
		own := p.namesIn(p.before.hostLayers(old), p.after.hostLayers(h))
		for i := range ofClass[class] {
			suspect := &ofClass[class][i]
			if _, isOwn := slices.BinarySearch(own.all, suspect.name); isOwn {
				own.edited = append(own.edited, suspect.name)
				continue
			}
			if !suspect.isKnown {
				suspect.changes, suspect.isKnown = p.lookUp(old, h, suspect.name), true
			}
			addHost(suspect.changes, h)
		}
		for _, name := range own.edited {
			addHost(p.lookUp(old, h, name), h)
		}
	}
	for _, change := range p.changes {
		p.changed.add(change.name, change.hosts)
		if change.name == unreadableFiles || strings.HasPrefix(change.name, "ansible_") {
			p.changedForAnsible.AddAll(change.hosts)
		}
	}
	p.changedNames = reads.Of(v.new.project).Select(maps.Keys(p.changed))
	return p
}

func addHost(changes []*variableChange, h inventory.HostID) {
	for _, change := range changes {
		change.hosts.Add(h)
	}
}

// lookUp returns how the inventory's value for a name differs for a host, if it does.
func (p *viewPair) lookUp(old, h inventory.HostID, name string) []*variableChange {
	var variables []Variable
	if name == unreadableFiles {
		variables = p.compareFiles(p.before.unreadable(old), p.after.unreadable(h))
	} else if v, differs := compareSettings(p.dir, p.before.setting(old, name), p.after.setting(h, name)); differs {
		variables = []Variable{v}
	}
	return lists.Map(variables, func(variable Variable) *variableChange { return p.changes.entry(name, variable) })
}

func compareSettings(dir string, was, is setting) (v Variable, differs bool) {
	sameWinner := (was.winner == nil) == (is.winner == nil) && value.Equal(was.value, is.value)
	oldOptions, newOptions := surplus(was.doubtful, is.doubtful), surplus(is.doubtful, was.doubtful)
	switch {
	case !sameWinner && is.winner != nil:
		return variableOf(
			dir, *is.winner, statusOf(was.winner != nil, true), was.winner == nil && len(was.doubtful) > 0,
		), true
	case !sameWinner:
		return variableOf(dir, *was.winner, removed, len(is.doubtful) > 0), true
	case len(newOptions) > 0:
		return variableOf(dir, newOptions[0], statusOf(was.winner != nil || len(was.doubtful) > 0, true), true), true
	case len(oldOptions) > 0:
		return variableOf(dir, oldOptions[0], statusOf(true, is.winner != nil || len(is.doubtful) > 0), true), true
	case !identicalValue(was.value, is.value):
		return variableOf(dir, *is.winner, rearranged, false), true
	case !slices.EqualFunc(was.doubtful, is.doubtful, func(a, b flow.Definition) bool {
		return a.Span().Path() == b.Span().Path() && a.Owner == b.Owner && identicalValue(written(a), written(b))
	}):
		return variableOf(dir, is.doubtful[0], rearranged, true), true
	}
	return Variable{}, false
}

func written(d flow.Definition) any {
	v, _ := d.Written()
	return v
}

// surplus returns the definitions whose values others lack, as often as they lack them.
func surplus(definitions, others []flow.Definition) []flow.Definition {
	others = slices.Clone(others)
	return lists.Keep(definitions, func(d flow.Definition) bool {
		isSame := func(other flow.Definition) bool { return value.Equal(written(d), written(other)) }
		i := slices.IndexFunc(others, isSame)
		if i >= 0 {
			others = slices.Delete(others, i, i+1)
		}
		return i < 0
	})
}

// compareFiles compares files that cannot be read by their bytes, so that one that only moves is no change.
func (v *variableChanges) compareFiles(was, is []flow.Definition) (changes []Variable) {
	has := func(in *version, files []flow.Definition, path, text string) (hasPath, hasText bool) {
		for _, file := range files {
			hasPath, hasText = hasPath || file.Span().Path() == path, hasText || in.text(file.Span().Path()) == text
		}
		return hasPath, hasText
	}
	add := func(in *version, file flow.Definition, status string) {
		change := variableOf(v.dir, file, status, file.Doubtful)
		change.Encrypted = yamlsrc.IsVault(source.NewFile("", in.text(file.Span().Path())))
		changes = append(changes, change)
	}
	for _, file := range is {
		if hadPath, hadText := has(v.old, was, file.Span().Path(), v.new.text(file.Span().Path())); !hadText {
			add(v.new, file, statusOf(hadPath, true))
		}
	}
	for _, file := range was {
		if hasPath, hasText := has(
			v.new, is, file.Span().Path(), v.old.text(file.Span().Path()),
		); !hasText &&
			!hasPath {
			add(v.old, file, removed)
		}
	}
	return changes
}
