package diff

import (
	"iter"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
	"github.com/invcheck/invcheck/pkg/internal/eval/reads"
	"github.com/invcheck/invcheck/pkg/internal/syntax/jinja"
)

// playReads is what one play may read. Each part is worked out on first use.
type playReads struct {
	variables func() *reads.Set
	// direct is what its tasks and templates read. known adds what its variables read, which takes much longer to find.
	// fleet adds all that a missing role or file may read.
	direct, known, fleet func() *fleetReads
	// indirectReaders is needed because variables does not follow the templates that a source gives to single hosts,
	// or the unlinked ones.
	indirectReaders    func(name string) []string
	computesTemplate   func() bool
	hasIndirectReaders bool
}

// playID identifies the plays that read the same, in any run.
type playID struct {
	body *playbook.Body
	// program and imported are set only if an import has conditions or variables.
	program  *playbook.Program
	imported *playbook.Play
	// inventory is set only if it has indirect readers.
	inventory *version
}

func (m *impact) readsOf(play *flow.Play) *playReads {
	id := playID{body: play.Body}
	if slices.ContainsFunc(play.Imports, func(p *playbook.Play) bool { return len(p.When)+len(p.Vars) > 0 }) {
		id.program, id.imported = play.Run().Program, play.Imports[len(play.Imports)-1]
	}
	if len(m.inlineTemplates())+len(m.unlinkedTemplates()) > 0 {
		id.inventory = m.new
	}
	p := m.new.project
	return m.reads.Get(id, func() *playReads {
		r := &playReads{indirectReaders: func(name string) []string {
			return m.indirectReaders.Get(name, func() []string { return m.findIndirectReaders(name) })
		}}
		r.hasIndirectReaders = id.inventory != nil
		r.variables = sync.OnceValue(func() *reads.Set { return reads.Of(p).ByPlay(play.Run().Program, play.Slot) })
		r.computesTemplate = sync.OnceValue(func() bool { return computesTemplateName(play.Body) })
		r.fleet = sync.OnceValue(func() *fleetReads {
			if slices.ContainsFunc(play.Body.Steps, isMissingCode) {
				return &everything
			}
			for reader, texts := range m.unlinkedTemplates() {
				if slices.ContainsFunc(texts, readsFleet) && r.has(reader) {
					return &everything
				}
			}
			return r.known()
		})
		index := func() *fleetIndex { return m.fleets.Get(p, func() *fleetIndex { return newFleetIndex(p) }) }
		r.direct = sync.OnceValue(func() *fleetReads { return index().ofPlay(play.Slot, play.Body) })
		r.known = sync.OnceValue(func() *fleetReads { return index().withVariables(r.direct(), r) })
		return r
	})
}

func isMissingCode(step *playbook.Step) bool {
	return step.Unread != nil && step.Unread.Kind != playbook.Refresh
}

// has reports whether the play may read a variable.
func (r *playReads) has(name string) bool {
	return r.hasDirectly(name) || slices.ContainsFunc(r.indirectReaders(name), r.hasDirectly)
}

// among returns those of some variables that the play may read.
func (r *playReads) among(selection *reads.Selection) []string {
	if len(selection.Names) == 0 || r.hasIndirectReaders {
		return lists.Keep(selection.Names, r.has)
	}
	return r.variables().Among(selection)
}

func (r *playReads) hasDirectly(name string) bool {
	if name == byComputedName {
		return r.computesTemplate()
	}
	return r.variables().Has(name)
}

// findIndirectReaders returns the variables whose inline or unlinked templates may lead to name.
func (m *impact) findIndirectReaders(name string) (readers []string) {
	all := maps.Clone(m.inlineTemplates())
	for reader, texts := range m.unlinkedTemplates() {
		all[reader] = slices.Concat(all[reader], texts)
	}
	if len(all) == 0 {
		return nil
	}
	for queue := []string{name}; len(queue) > 0; queue = queue[1:] {
		for _, dependent := range reads.Of(m.new.project).Dependents(queue[0]).Items() {
			mentions := func(text string) bool { return strings.Contains(text, dependent) }
			for reader, templates := range all {
				if !slices.Contains(readers, reader) && slices.ContainsFunc(templates, mentions) {
					readers, queue = append(readers, reader), append(queue, reader)
				}
			}
		}
	}
	return readers
}

func (r *playReads) hasAny(names iter.Seq[string]) bool {
	for name := range names {
		if r.has(name) {
			return true
		}
	}
	return false
}

// inlineTemplates returns, by variable, the distinct templates that the sources give to single hosts.
func (v *version) inlineTemplates() map[string][]string {
	templates := map[string][]string{}
	if !slices.ContainsFunc(v.Files, func(path string) bool { return jinja.IsTemplated(v.text(path)) }) {
		return templates
	}
	for h := range inventory.HostID(v.HostCount()) {
		for _, layer := range v.HostLayers("", h) {
			for _, variable := range layer.Vars {
				if text := textOf(variable.Value); layer.Inline && jinja.IsTemplated(text) {
					templates[variable.Name] = append(templates[variable.Name], text)
				}
			}
		}
	}
	for name, texts := range templates {
		templates[name] = union(texts, nil)
	}
	return templates
}
