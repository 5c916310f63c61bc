package change

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

// matcher decides which findings are new. A finding is old if the earlier version has its subject at the same or a
// higher severity, for the same inventories, and at as many places.
type matcher struct {
	*Comparison
	// pairOf has the inventories of the later version by name.
	pairOf map[string]InventoryPair
	// severities has the highest old severity of each subject, for each inventory and for anyInventory.
	severities map[inInventory]diag.Severity
	old        []*place
}

type inInventory struct {
	subject
	inventory string
}

const (
	// everyInventory is for a finding that holds whatever the inventory.
	everyInventory = ""
	anyInventory   = "*"
)

// place is one place of a finding.
type place struct {
	finding   *diag.Finding
	subjects  []subject
	span      source.Span
	isMatched bool
}

func (c *Comparison) newMatcher() *matcher {
	m := &matcher{Comparison: c, pairOf: map[string]InventoryPair{}, severities: map[inInventory]diag.Severity{}}
	for _, pair := range c.Inventories() {
		if pair.After != nil {
			m.pairOf[pair.After.Name] = pair
		}
	}
	for i := range c.Before.Findings {
		f := &c.Before.Findings[i]
		m.addOld(f)
		for j := range f.Folded { // Another rule's fact is reported once the finding that holds it is fixed.
			if subjectsOf(f.Folded[j])[0].rule != subjectsOf(*f)[0].rule {
				m.addOld(&f.Folded[j])
			} else {
				m.noteSeverity(&f.Folded[j])
			}
		}
	}
	return m
}

func (m *matcher) addOld(f *diag.Finding) {
	m.noteSeverity(f)
	m.old = append(m.old, placesOf(f)...)
}

func (m *matcher) noteSeverity(f *diag.Finding) {
	inventories := append(slices.Clip(f.Inventories), anyInventory)
	if len(f.Inventories) == 0 {
		inventories = append(inventories, everyInventory)
	}
	for _, s := range subjectsOf(*f) {
		for _, inventory := range inventories {
			key := inInventory{s, inventory}
			m.severities[key] = max(m.severities[key], f.Severity)
		}
	}
}

// placesOf returns where a finding occurs, its own place first. Places that only explain it are left out.
func placesOf(f *diag.Finding) []*place {
	spans := []source.Span{f.Span}
	for _, related := range f.Related {
		if related.Message == "" || related.Lead != "" {
			spans = append(spans, related.Span)
		}
	}
	subjects := subjectsOf(*f)
	return lists.Map(lists.Unique(spans), func(span source.Span) *place {
		return &place{finding: f, subjects: subjects, span: span}
	})
}

// line returns the text around the place without its indentation, or the name of a file.
func (p *place) line() string {
	const longest = 200 // A file may be one long line with many places.
	if p.span.File == nil || p.span.IsName() {
		return filepath.Base(p.span.Path())
	}
	text := p.span.File.Text
	before := text[max(0, p.span.Start-longest):p.span.Start]
	after := text[p.span.Start:min(len(text), p.span.Start+longest)]
	if end := strings.IndexAny(after, "\r\n"); end >= 0 {
		after = after[:end]
	}
	return strings.Trim(before[strings.LastIndexAny(before, "\r\n")+1:]+after, " \t-")
}

// match returns what is new about each of findings, and adds to the new ones the places that the change touched.
func (m *matcher) match(findings []diag.Finding) []novelty {
	places := make([][]*place, len(findings))
	for i := range findings {
		places[i] = placesOf(&findings[i])
	}
	all := slices.Concat(places...)
	type key = [2]string
	for _, keyOf := range []func(p *place, oldPath string) key{
		func(p *place, path string) key { return key{path, p.line()} },
		func(p *place, _ string) key { return key{p.line(), ""} },               // Moved to another file.
		func(p *place, path string) key { return key{path, p.finding.Message} }, // Edited, with the fault left in.
		func(p *place, path string) key { // Edited or renamed, and so reworded.
			if p.finding.Name == "" || p.finding.IsMismatch() && p.span.Text() != p.finding.Name {
				return key{path, p.finding.Message}
			}
			return key{path, p.span.Text()}
		},
	} {
		m.matchPlaces(all, keyOf)
	}
	novelties := make([]novelty, len(findings))
	for i := range findings {
		novelties[i] = m.noveltyOf(&findings[i], places[i])
	}
	return novelties
}

// matchPlaces matches each of places that is still single with a single old place of the same subject and key.
func (m *matcher) matchPlaces(places []*place, keyOf func(p *place, oldPath string) [2]string) {
	if !slices.ContainsFunc(places, func(p *place) bool { return !p.isMatched }) {
		return
	}
	type key struct {
		subject
		rest [2]string
	}
	waiting := map[key][]*place{}
	for _, old := range m.old {
		for _, s := range old.subjects {
			if !old.isMatched {
				k := key{s, keyOf(old, old.span.Path())}
				waiting[k] = append(waiting[k], old)
			}
		}
	}
	for _, p := range places {
		for _, s := range p.subjects {
			if p.isMatched || m.severities[inInventory{s, anyInventory}] == 0 {
				continue
			}
			k := key{s, keyOf(p, m.Origin(p.span.Path()))}
			for ; len(waiting[k]) > 0 && !p.isMatched; waiting[k] = waiting[k][1:] {
				if old := waiting[k][0]; !old.isMatched {
					old.isMatched, p.isMatched = true, true
				}
			}
		}
	}
}

func (m *matcher) noveltyOf(f *diag.Finding, places []*place) novelty {
	hadFor := func(inventory string) bool {
		return slices.ContainsFunc(places[0].subjects, func(s subject) bool {
			return max(
				m.severities[inInventory{s, inventory}], m.severities[inInventory{s, everyInventory}],
			) >= f.Severity
		})
	}
	n := novelty{inventories: f.Inventories, noHistory: m.lacksHistory(f.Span.Path())}
	for _, name := range f.Inventories {
		n.noHistory = n.noHistory || m.pairOf[name].After != nil && !m.hasHistory(m.pairOf[name].After.Inventory)
	}
	added := lists.Keep(places, func(p *place) bool { return !p.isMatched && m.mayBeNew(p, hadFor(anyInventory)) })
	if len(added) == 0 && hadFor(anyInventory) {
		n.inventories = lists.Keep(f.Inventories, func(name string) bool {
			if old := m.pairOf[name].Before; old != nil {
				name = old.Name
			}
			return !hadFor(name)
		})
		if len(n.inventories) == 0 {
			return n
		}
	}
	n.isNew = true
	if len(added) < len(places) && len(added) > 0 && places[0].isMatched {
		marked := lists.Map(added, func(p *place) diag.Related {
			return diag.Related{Span: p.span, Message: "which the change adds"}
		})
		f.Related = append(marked, f.Related...)
	} else if cause, ok := m.cause(f, places, n.inventories); ok {
		leadWith(f, cause)
	}
	return n
}

// mayBeNew reports whether a place without a match makes its finding new. A rule may list more places of an old
// finding for a reason in another file, so a further place counts only in a file that has changed.
func (m *matcher) mayBeNew(p *place, isKnownSubject bool) bool {
	return !isKnownSubject || p.span == p.finding.Span || m.isTouched(p.span.Path())
}

func (c *Comparison) isTouched(path string) bool {
	before, errBefore := c.Before.Tree.Read(path)
	after, errAfter := c.After.Tree.Read(path)
	return (errBefore == nil) != (errAfter == nil) || errAfter == nil && before.Text != after.Text
}

// cause returns the edit of an inventory that brings a finding whose own files are unchanged.
func (m *matcher) cause(f *diag.Finding, places []*place, inventories []string) (diag.Related, bool) {
	if slices.ContainsFunc(places, func(p *place) bool { return m.isTouched(p.span.Path()) }) {
		return diag.Related{}, false
	}
	for _, name := range inventories {
		inv := m.pairOf[name].After
		if inv == nil {
			continue
		}
		if i := slices.IndexFunc(inv.Files, m.isTouched); i >= 0 {
			if group := inv.Group(f.Name); group != nil && m.isTouched(group.Place().Path()) {
				return diag.Related{Span: group.Place(), Message: "where the change edits the inventory"}, true
			}
			return diag.Related{Span: m.firstEdit(inv.Files[i]), Message: "where the change edits the inventory"}, true
		}
	}
	return diag.Related{}, false
}

// firstEdit returns the first line of a file that differs from the earlier version.
func (c *Comparison) firstEdit(path string) source.Span {
	before, errBefore := c.Before.Tree.Read(path)
	after, errAfter := c.After.Tree.Read(path)
	if errBefore != nil || errAfter != nil {
		return source.NameOf(path)
	}
	n := 1
	for n < min(before.LineCount(), after.LineCount()) && before.Line(n).Text() == after.Line(n).Text() {
		n++
	}
	return after.Line(n)
}
