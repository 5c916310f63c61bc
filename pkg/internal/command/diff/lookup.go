package diff

import (
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
	"github.com/invcheck/invcheck/pkg/internal/syntax/yamlsrc"
)

// compare looks a variable up once for a class of hosts, and again for each host that has one of that name itself.
func (p *viewPair) compare() {
	type inherited struct {
		name    string
		isKnown bool
		changes []*variableChange
	}
	ofClass := map[*class][]inherited{}
	for i, class := range p.classes() {
		h := inventory.HostID(i)
		old, stays := p.oldID(h)
		if !stays || !p.hosts.Has(h) || p.ctx.Err() != nil {
			continue
		}
		if ofClass[class] == nil {
			ofClass[class] = lists.Map(class.allSuspects(), func(name string) inherited { return inherited{name: name} })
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
}

func addHost(changes []*variableChange, h inventory.HostID) {
	for _, change := range changes {
		change.hosts = append(change.hosts, h)
	}
}

// lookUp returns how a name differs for a host, if it does.
func (p *viewPair) lookUp(old, h inventory.HostID, name string) []*variableChange {
	if name == unreadableFiles {
		return p.lookUpFiles(old, h)
	}
	was, is := p.before.setting(old, name), p.after.setting(h, name)
	sameWinner := (was.winner == nil) == (is.winner == nil) && sameValue(was.value, is.value)
	oldDoubts, newDoubts := surplus(was.doubtful, is.doubtful), surplus(is.doubtful, was.doubtful)
	var change *variableChange
	switch {
	case !sameWinner && is.winner != nil:
		change = p.change(*is.winner, statusOf(was.winner != nil, true), was.winner == nil && len(was.doubtful) > 0)
	case !sameWinner:
		change = p.change(*was.winner, removed, len(is.doubtful) > 0)
	case len(newDoubts) > 0:
		change = p.change(newDoubts[0], statusOf(was.winner != nil || len(was.doubtful) > 0, true), true)
	case len(oldDoubts) > 0:
		change = p.change(oldDoubts[0], statusOf(true, is.winner != nil || len(is.doubtful) > 0), true)
	default:
		return nil
	}
	return []*variableChange{change}
}

// surplus returns the definitions whose values others lack, as often as they lack them.
func surplus(definitions, others []flow.Definition) []flow.Definition {
	others = slices.Clone(others)
	return lists.Keep(definitions, func(d flow.Definition) bool {
		i := slices.IndexFunc(others, func(other flow.Definition) bool {
			a, _ := d.Written()
			b, _ := other.Written()
			return sameValue(a, b)
		})
		if i >= 0 {
			others = slices.Delete(others, i, i+1)
		}
		return i < 0
	})
}

// lookUpFiles compares the files that cannot be read by their bytes, so that one that only moves is no change.
func (p *viewPair) lookUpFiles(old, h inventory.HostID) (changes []*variableChange) {
	was, is := p.before.unreadable(old), p.after.unreadable(h)
	has := func(v *version, files []flow.Definition, path, text string) (hasPath, hasText bool) {
		for _, file := range files {
			hasPath, hasText = hasPath || file.Span().Path() == path, hasText || v.text(file.Span().Path()) == text
		}
		return hasPath, hasText
	}
	for _, file := range is {
		if hadPath, hadText := has(p.old, was, file.Span().Path(), p.new.text(file.Span().Path())); !hadText {
			changes = append(changes, p.fileChange(p.new, file, statusOf(hadPath, true)))
		}
	}
	for _, file := range was {
		if hasPath, hasText := has(p.new, is, file.Span().Path(), p.old.text(file.Span().Path())); !hasText && !hasPath {
			changes = append(changes, p.fileChange(p.old, file, removed))
		}
	}
	return changes
}

func (p *viewPair) fileChange(v *version, file flow.Definition, status string) *variableChange {
	change := p.change(file, status, file.Doubtful)
	change.Encrypted = yamlsrc.IsVault(source.NewFile("", v.text(file.Span().Path())))
	return change
}

func (p *viewPair) change(d flow.Definition, status string, maybe bool) *variableChange {
	change := p.entry(variableOf(p.dir, d, status, maybe))
	if !slices.Contains(change.views, p) {
		change.views = append(change.views, p)
	}
	return change
}
