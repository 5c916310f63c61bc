package playbook

import (
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/base/bitset"
)

// Need is what a lookup asks of an inventory. One with no Group stands for every lookup whose name is computed.
type Need struct {
	Group    string
	MinHosts int
}

// NeedID is a place in Index.Needs.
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
	// needOf tells whether a use has such a need, and of how many hosts.
	needOf func(*Use) (minHosts int, ok bool)
	// ofRead are the needs that reading a variable or rendering a template may bring.
	ofRead map[string]Needs
}

func lookupNeed(use *Use) (minHosts int, ok bool) {
	return use.MinHosts, use.Kind == Lookup || use.OrEmpty || use.filtered
}

func testNeed(use *Use) (minHosts int, ok bool) { return 1, use.Kind <= Existence }

// addOwn adds the needs that are written in a text. An unknown need has the ID 0, as a computed one.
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
	// settled and ofTask are as in Var.
	settled, ofTask bool
}

func (x *Index) spreadNeeds(files []*File) {
	var naming []definition
	readers := make(map[string][]definition, len(x.defined))
	add := func(d definition) {
		if len(d.text.Uses) > 0 {
			naming = append(naming, d)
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
				add(definition{v.Name, t, v.settled, v.ofTask})
			}
		}
	}
	x.readers = readers
	x.tests.spread(naming, readers, func(_ definition, needs Needs) Needs { return needs })
	x.lookups.spread(naming, readers, func(d definition, needs Needs) Needs {
		if d.settled {
			return Needs{}
		}
		return needs
	})
	x.spreadUpToTasks(naming, readers)
}

// spread hands each need on from the variable that holds it to every variable that reads that one.
// shown returns what the readers of a definition get for its needs.
func (n *needTable) spread(naming []definition, readers map[string][]definition, shown func(definition, Needs) Needs) {
	n.ofRead = map[string]Needs{}
	var changed []string
	give := func(d definition, needs Needs) {
		if needs = shown(d, needs); !needs.Without(n.ofRead[d.name]).Empty() {
			n.ofRead[d.name], changed = n.ofRead[d.name].Or(needs), append(changed, d.name)
		}
	}
	for _, d := range naming {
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

// TextNeeds returns all that some texts may need, through variables and templates too.
func (x *Index) TextNeeds(texts ...*Text) Needs { return x.lookups.of(texts) }

// DataNeeds returns all that the templates in a value may need.
func (x *Index) DataNeeds(d *Data) Needs {
	return x.dataNeeds.Get(d, func() Needs { return x.lookups.of(d.Texts) })
}

// TestedGroups returns the groups that some texts may ask about, each as a need of one host.
func (x *Index) TestedGroups(texts ...*Text) Needs { return x.tests.of(texts) }

// VariableNeeds returns all that reading a variable may need.
func (x *Index) VariableNeeds(name string) Needs { return x.lookups.ofRead[name] }

// KeywordNeeds returns all that rendering some keywords may need.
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
