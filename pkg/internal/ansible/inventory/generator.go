package inventory

import (
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/syntax/value"
	"github.com/invcheck/invcheck/pkg/internal/syntax/yamlsrc"
)

// generator makes a host, and its parents, for each combination of the generator plugin's layers.
type generator struct {
	*loader
	evaluation
	// broken is set by the first setting that fails or cannot be evaluated, and stops the generator.
	broken bool
	// lacksExtraVars is set when the templates may read extra variables, and those are not known.
	lacksExtraVars bool
}

func (l *loader) readGenerator(f *source.File, settings *yamlsrc.Node) {
	hosts, layers := settings.Get(hostsKey), settings.Get("layers")
	if hosts.Get("name") == nil || !layers.IsMap() {
		l.refuse(sourceFault(f.Path,
			`lacks the "layers", or the "name" under "hosts", that the generator plugin needs`))
		return
	}
	total := int64(1)
	for _, layer := range layers.Pairs {
		if total *= int64(len(namesIn(layer.Value))); total > l.rangeBudget {
			l.refuse(sourceFault(f.Path, "%v", errTooManyHosts))
			return
		}
	}
	l.rangeBudget -= total
	g := &generator{loader: l, evaluation: l.newEvaluation()}
	if l.config.Release.GeneratorReadsExtraVars() &&
		isOn(settings.Get("use_extra_vars"), l.config.GeneratorUsesExtraVars) {
		g.useExtraVars()
	}
	g.combine(hosts, layers.Pairs)
}

// useExtraVars lets the templates read the extra variables. A layer of the same name overrides one.
func (g *generator) useExtraVars() {
	if g.lacksExtraVars = g.ExtraVars == nil; g.lacksExtraVars {
		return
	}
	for key, v := range g.ExtraVars.All() {
		if name, ok := key.(string); ok {
			g.vars = append(g.vars, Var{Name: name, Value: v})
		}
	}
}

func (g *generator) combine(hosts *yamlsrc.Node, layers []yamlsrc.Pair) {
	if len(layers) == 0 {
		if name := g.name(hosts); name != "" {
			at := hosts.Get("name").Span()
			h, _ := g.addHost(name, g.place(at))
			g.addParents(hosts, func(parent *Group) { g.addMember(parent, h, at) })
		}
		return
	}
	for _, item := range namesIn(layers[0].Value) {
		if g.stopped || g.broken {
			return
		}
		g.vars = append(g.vars, Var{Name: layers[0].Key.Text, Value: item.Value()})
		g.combine(hosts, layers[1:])
		g.vars = g.vars[:len(g.vars)-1]
	}
}

// addParents makes the parents that an entry lists, and calls addMember with each.
func (g *generator) addParents(entry *yamlsrc.Node, addMember func(parent *Group)) {
	for _, item := range namesIn(entry.Get("parents")) {
		name := g.name(item)
		if name == "" {
			return
		}
		parent := g.computedGroup(name, item.Get("name"), true)
		if vars := item.Get(varsKey); vars.IsMap() {
			for _, v := range (yamlVars{vars}).appendTo(nil) {
				v.Value, v.Node = g.evaluate(v.Node), nil
				parent.vars = slices.DeleteFunc(parent.vars, func(old Var) bool { return old.Name == v.Name })
				g.setGroupVars(parent, v)
			}
		}
		addMember(parent)
		g.addParents(item, func(grandparent *Group) { g.addChild(grandparent, parent, item.Span()) })
	}
}

// name returns an entry's name, or "" once the generator has stopped.
func (g *generator) name(entry *yamlsrc.Node) string {
	if g.stopped || g.broken {
		return ""
	}
	name, isText := value.AsText(g.evaluate(entry.Get("name")))
	if !g.broken && (!isText || name == "") {
		g.broken = true
		g.refuse(newFault(RuleUnparsedSource, entry.Span(), "",
			"this entry of the generator plugin needs a name that is a string"))
	}
	return name
}

func (g *generator) evaluate(setting *yamlsrc.Node) any {
	v, result := g.render(setting.Value())
	switch {
	case g.broken:
	case g.missed && g.lacksExtraVars:
		g.leaveOut(unknownSource(setting.Span().Path(), diag.NotRun,
			"the generator plugin reads extra variables that are not known, so hosts and groups are missing"))
	case result == known:
		return v
	case result == fails:
		g.refuse(newFault(RuleUnparsedSource, setting.Span(), "",
			"this template of the generator plugin does not parse, or uses a name that is not a layer"))
	default:
		g.leaveOut(unknownSource(setting.Span().Path(), diag.NotRun,
			"a template of the generator plugin is not supported, so hosts and groups are missing"))
	}
	g.broken = true
	return nil
}
