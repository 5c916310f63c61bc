package inventory

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/syntax/value"
)

// tomlPlace is where a key or a list item first appears. The decoder keeps neither positions nor order.
type tomlPlace struct {
	at source.Span
	// again are the later places, as when [web.vars] follows [web.hosts].
	again []source.Span
	inner map[string]*tomlPlace
}

// tomlEntry is a key of a table, with its decoded value.
type tomlEntry struct {
	*tomlPlace
	name  string
	value any
}

func (l *loader) readTOML(f *source.File) {
	var top map[string]any
	if err := toml.Unmarshal([]byte(f.Text), &top); err != nil {
		l.refuse(tomlFault(f, err))
		return
	}
	root := tomlEntry{tomlPlace: tomlPlaces(f), value: top}
	if len(top) == 0 || value.IsTruthy(root.entry(pluginKey, top[pluginKey]).converted()) {
		l.refuse(newFault(RuleSyntax, f.Span(0, 0), "",
			`a TOML inventory needs at least one group, and none named "plugin"`))
		return
	}
	for _, group := range root.entries() {
		if !l.stopped {
			l.tomlGroup(group)
		}
	}
}

func tomlFault(f *source.File, err error) *fault {
	at := f.Span(0, 0)
	if decodeErr, ok := errors.AsType[*toml.DecodeError](err); ok {
		row, column := decodeErr.Position()
		line := f.Line(min(row, f.LineCount()))
		at = f.Span(min(line.Start+column-1, line.End), line.End)
	}
	// The decoder's own message may quote a value.
	fault := newFault(RuleSyntax, at, "", "the file is not valid TOML from here on")
	if strings.Contains(err.Error(), "already") {
		fault.Message = "a TOML key or table is defined twice"
	}
	if strings.HasPrefix(f.Text, source.BOM) {
		fault.Span, fault.Message = f.Span(0, len(source.BOM)),
			"the file starts with a byte order mark (BOM), which TOML does not allow"
		fault.edit(fault.Span, "", true)
	}
	return fault.detail("nothing in the file is loaded")
}

func tomlPlaces(f *source.File) *tomlPlace {
	var parser unstable.Parser
	parser.Reset([]byte(f.Text))
	top := &tomlPlace{at: f.Span(0, 0)}
	for table := top; parser.NextExpression(); {
		if expression := parser.Expression(); expression.Kind == unstable.KeyValue {
			table.note(expression)
		} else {
			table = top.follow(expression)
		}
	}
	return top
}

// follow returns the place of a node's dotted key, and records each part that is new.
func (p *tomlPlace) follow(n *unstable.Node) *tomlPlace {
	for parts := n.Key(); parts.Next(); {
		p = p.child(parts.Node())
	}
	return p
}

func (p *tomlPlace) child(n *unstable.Node) *tomlPlace {
	name := string(n.Data)
	at := p.at.File.Span(int(n.Raw.Offset), int(n.Raw.Offset+n.Raw.Length))
	if len(at.Text()) >= len(name)+2 { // It is in quotes.
		at.Start, at.End = at.Start+1, at.End-1
	}
	if known := p.inner[name]; known != nil {
		known.again = append(known.again, at)
		return known
	}
	if p.inner == nil {
		p.inner = map[string]*tomlPlace{}
	}
	p.inner[name] = &tomlPlace{at: at}
	return p.inner[name]
}

func (p *tomlPlace) note(keyValue *unstable.Node) {
	p = p.follow(keyValue)
	for items := keyValue.Value().Children(); items.Next(); {
		switch item := items.Node(); item.Kind {
		case unstable.KeyValue:
			p.note(item)
		case unstable.String:
			p.child(item)
		}
	}
}

func (e tomlEntry) entry(name string, v any) tomlEntry {
	return tomlEntry{cmp.Or(e.inner[name], &tomlPlace{at: e.at}), name, v}
}

// entries returns the keys of a table in the order of the file.
func (e tomlEntry) entries() []tomlEntry {
	table, _ := e.value.(map[string]any)
	var entries []tomlEntry
	for _, name := range slices.Sorted(maps.Keys(table)) {
		entries = append(entries, e.entry(name, table[name]))
	}
	slices.SortStableFunc(entries, func(a, b tomlEntry) int { return a.at.Start - b.at.Start })
	return entries
}

func (e tomlEntry) isTable() bool {
	_, ok := e.value.(map[string]any)
	return ok
}

func (e tomlEntry) vars() varList {
	var vars varList
	for _, entry := range e.entries() {
		vars = append(vars, Var{Name: entry.name, Value: entry.converted(), Key: entry.at})
	}
	return vars
}

// converted returns the value as one of package value.
func (e tomlEntry) converted() any {
	switch v := e.value.(type) {
	case map[string]any:
		m := new(value.Map)
		for _, entry := range e.entries() {
			m.Set(entry.name, entry.converted())
		}
		return m
	case []any:
		items := make([]any, len(v))
		for i, item := range v {
			items[i] = e.entry("", item).converted()
		}
		return items
	case toml.LocalDate:
		return value.Timestamp(v.String())
	case toml.LocalTime:
		return isoformat(time.Date(0, 1, 1, v.Hour, v.Minute, v.Second, v.Nanosecond, time.UTC), "", "")
	case toml.LocalDateTime:
		return isoformat(v.AsTime(time.UTC), "2006-01-02T", "")
	case time.Time:
		return isoformat(v, "2006-01-02T", "-07:00")
	}
	return e.value
}

func isoformat(t time.Time, date, zone string) value.Timestamp {
	clock := "15:04:05"
	if t.Nanosecond() >= int(time.Microsecond) {
		clock += ".000000"
	}
	return value.Timestamp(t.Format(date + clock + zone))
}

func (l *loader) tomlGroup(group tomlEntry) {
	if !group.isTable() {
		l.report(diag.Likely, newFault(RuleMisplacedKey, group.at, group.name,
			"Ansible skips %s, since a group is a table", quote(group.name)))
		return
	}
	g := l.tomlName(Mention{Name: group.name, Span: group.at, Kind: Header}, len(group.entries()) > 0)
	for i := 0; g != nil && i < len(group.again); i++ {
		l.addGroup(Mention{Name: group.name, Span: group.again[i], Kind: Header})
	}
	for _, section := range group.entries() {
		children, isList := section.value.([]any)
		switch {
		case l.stopped || g == nil:
			return
		case section.name == childrenKey && isList:
			l.tomlChildren(g, section, children)
		case section.name == hostsKey && section.isTable():
			l.tomlHosts(g, section)
		case section.name == varsKey && section.isTable():
			l.setGroupVars(g, section.vars()...)
		case slices.Contains(groupKeys, section.name):
			l.refuse(newFault(RuleSyntax, section.at, g.Name, "%q of group %s has the wrong type", section.name,
				quote(g.Name)).
				detail("in TOML, children is a list of names, and hosts and vars are tables").detail(stopsReading))
		default:
			l.tomlStray(g, section)
		}
	}
}

// tomlName makes the group that m names. Ansible goes on to use the name as written, and so fails if it rewrote it.
func (l *loader) tomlName(m Mention, isUsed bool) *Group {
	if m.Name == "" {
		l.refuse(newFault(RuleSyntax, m.Span, "", "a group's name is empty or not text").detail(stopsReading))
		return nil
	}
	g := l.addGroup(m)
	if g.Name != m.Name && isUsed {
		l.explained[g.Name] = true
		l.refuse(newFault(RuleUndeclaredGroup, m.Span, m.Name,
			"Ansible renames group %s on load, and then does not find it", quote(m.Name)).
			suggest(g.Name, true).detail(stopsReading))
	}
	return g
}

func (l *loader) tomlChildren(g *Group, section tomlEntry, children []any) {
	for _, item := range children {
		name, _ := item.(string)
		at := section.entry(name, item).at
		if child := l.tomlName(Mention{Name: name, Span: at, Kind: Child, Parent: g.Name}, true); child != nil &&
			!l.stopped {
			l.addChild(g, child, at)
		}
		if l.stopped {
			return
		}
	}
}

func (l *loader) tomlHosts(g *Group, section tomlEntry) {
	for _, host := range section.entries() {
		entry := l.parseHostEntry(host.name, host.at)
		if !host.isTable() && !l.stopped {
			l.refuse(newFault(RuleSyntax, host.at, host.name, "host %s has a value that is not a table",
				quote(host.name)).
				detail("write {} for a host without variables").detail(stopsReading))
		}
		if l.stopped {
			return
		}
		if text := host.at.File.Text; text[host.at.End] == '.' && isDottedName(host) {
			l.report(diag.Likely, newFault(RuleAccidentalHost, host.at, host.name,
				"host %s ends at the dot, and the rest of its name becomes a variable", quote(host.name)).
				detail("in TOML a name with dots needs quotes"))
		}
		l.addHosts(g, entry, host.vars())
	}
}

// isDottedName reports whether a host's first variable is a table, as in w1.example.com = {}.
func isDottedName(host tomlEntry) bool {
	vars := host.entries()
	return len(vars) > 0 && vars[0].isTable() && (len(vars[0].entries()) == 0 || vars[0].entries()[0].isTable())
}

func (l *loader) tomlStray(g *Group, section tomlEntry) {
	f := newFault(RuleMisplacedKey, section.at, section.name,
		"key %s of group %s is not hosts, children or vars, so Ansible skips it", quote(section.name), quote(g.Name))
	certainty := diag.Likely
	if right, ok := closestKey(section.name); ok {
		certainty = lossOf(right)
		f.suggest(right, false)
	}
	l.report(certainty, f)
}
