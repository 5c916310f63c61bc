package playbook

import (
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/base/bitset"
)

// Need is what a lookup requires of an inventory. A Need with no Group represents all lookups whose name is computed.
type Need struct {
	Group    string
	MinHosts int
}

// NeedID is an index into Index.Needs.
type NeedID int32

// Needs is a set of needs.
type Needs = bitset.Set[NeedID]

func (x *Index) number(need Need) {
	if _, ok := x.needIDs[need]; !ok && (need.Group != "" || len(x.Needs) == 0) {
		x.needIDs[need] = NeedID(len(x.Needs))
		x.Needs = append(x.Needs, need)
	}
}

// needTable holds one kind of needs.
type needTable struct {
	*Index
	// needOf reports whether a use has this kind of need, and how many hosts it requires.
	needOf func(*Use) (minHosts int, ok bool)
	// ofRead holds the needs of reading each variable or rendering each template.
	ofRead map[string]Needs
}

func lookupNeed(use *Use) (minHosts int, ok bool) {
	return use.MinHosts, use.Kind == Lookup || use.OrEmpty || use.filtered
}

func testNeed(use *Use) (minHosts int, ok bool) { return 1, use.Kind <= Existence }

// addOwn adds the needs that are written in a text. An unknown need has the ID 0, like a computed one.
func (n *needTable) addOwn(needs *Needs, t *Text) {
	for _, use := range t.Uses {
		minHosts, ok := n.needOf(use)
		if !ok {
			continue
		}
		names, all := n.literals(use.Var, maxAliasDepth)
		if !all || use.Name != "" {
			needs.Add(n.needIDs[Need{use.Name, minHosts}])
		}
		for _, name := range names {
			needs.Add(n.needIDs[Need{name.Source, minHosts}])
		}
	}
}

func (n *needTable) of(texts []*Text) Needs {
	var needs Needs
	for _, t := range texts {
		n.addOwn(&needs, t)
		for _, read := range t.Reads {
			needs.AddAll(n.ofRead[read])
		}
		for _, read := range t.HostReads {
			needs.AddAll(n.ofRead[read])
		}
	}
	return needs
}

// definition is a template that is part of a variable's value, or a template file under its TemplateKey.
type definition struct {
	name string
	text *Text
	// renderedOnce and ofTask are as in Var.
	renderedOnce, ofTask bool
}

// findReaders returns the definitions that read each variable, and those that name a group or a host.
func findReaders(files []*File, size int) (readers map[string][]definition, withUses []definition) {
	readers = make(map[string][]definition, size)
	add := func(d definition) {
		if len(d.text.Uses) > 0 {
			withUses = append(withUses, d)
		}
		for _, read := range append(slices.Clip(d.text.Reads), d.text.HostReads...) {
			readers[read] = append(readers[read], d)
		}
	}
	for _, file := range files {
		if file.Template != nil {
			add(definition{name: TemplateKey(file.Path), text: file.Template})
		}
		for _, v := range file.Defines {
			for _, t := range v.Data.texts() {
				add(definition{v.Name, t, v.renderedOnce, v.ofTask})
			}
		}
	}
	return readers, withUses
}

func (x *Index) spreadNeeds(withUses []definition) {
	x.tests.spread(withUses, x.readers, func(_ definition, needs Needs) Needs { return needs })
	x.lookups.spread(withUses, x.readers, func(d definition, needs Needs) Needs {
		if d.renderedOnce {
			return Needs{}
		}
		return needs
	})
	x.spreadUpToTasks(withUses, x.readers)
}

// spread propagates each need from the variable that holds it to every variable that reads that one.
// passed returns the needs that a definition passes to its readers.
func (n *needTable) spread(
	withUses []definition, readers map[string][]definition, passed func(definition, Needs) Needs,
) {
	n.ofRead = map[string]Needs{}
	var changed []string
	give := func(d definition, needs Needs) {
		if needs = passed(d, needs); !needs.Without(n.ofRead[d.name]).Empty() {
			n.ofRead[d.name] = n.ofRead[d.name].Or(needs)
			changed = append(changed, d.name)
		}
	}
	for _, d := range withUses {
		var own Needs
		n.addOwn(&own, d.text)
		give(d, own)
	}
	for ; len(changed) > 0; changed = changed[1:] {
		for _, reader := range readers[changed[0]] {
			give(reader, n.ofRead[changed[0]])
		}
	}
}

// TextNeeds returns the possible needs of texts, including those of the variables and templates that they read.
func (x *Index) TextNeeds(texts ...*Text) Needs { return x.lookups.of(texts) }

// DataNeeds returns the possible needs of the templates in a value.
func (x *Index) DataNeeds(d *Data) Needs {
	return x.dataNeeds.Get(d, func() Needs { return x.lookups.of(d.Texts) })
}

// TestedGroups returns the groups that texts may test, each as a need of one host.
func (x *Index) TestedGroups(texts ...*Text) Needs { return x.tests.of(texts) }

// VariableNeeds returns the possible needs of reading a variable.
func (x *Index) VariableNeeds(name string) Needs { return x.lookups.ofRead[name] }

// KeywordNeeds returns the possible needs of rendering k.
func (x *Index) KeywordNeeds(k *Keywords) Needs {
	var needs Needs
	for _, keyword := range k.Rendered {
		needs.AddAll(x.DataNeeds(keyword.Data))
	}
	for _, defaults := range k.ModuleDefaults {
		needs.AddAll(x.TextNeeds(defaults.Texts...))
	}
	return needs
}
