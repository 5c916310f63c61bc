package server

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/edit/rewrite"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
	"github.com/invcheck/invcheck/pkg/internal/lint/names"
	"github.com/invcheck/invcheck/pkg/internal/lint/report"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// A hover shows at most this many lines in a section, and names on a line.
const maxHoverLines, maxHoverNames = 12, 10

// maxHoverInventories is for how many inventories a hover shows the values of a variable.
const maxHoverInventories = 4

// hover answers in plain text, in which a name cannot become a link or markup.
func (q *query) hover(params positionParams) (*hover, error) {
	a, at, err := q.spot(params)
	if at.File == nil {
		return nil, err
	}
	var sections []string
	var subject source.Span
	add := func(span source.Span, heading string, lines []string) {
		if more := len(lines) - maxHoverLines; more > 1 {
			lines = append(lines[:maxHoverLines], fmt.Sprintf("and %d more", more))
		}
		if len(lines) > 0 {
			sections = append(sections, heading+"\n"+strings.Join(lists.Map(lines, func(line string) string {
				return "  " + report.Safe(line)
			}), "\n"))
			subject = cmp.Or(subject, span)
		}
	}
	name, isName := a.nameAt(q.ctx, at)
	if isName {
		places := a.origins(a.placesOf(q.ctx, name))
		isHost := !name.Group || len(places) > 0 &&
			!slices.ContainsFunc(places, func(p rewrite.Place) bool { return p.Group })
		add(name.Span, offer{name.Name, isHost}.noun()+" "+shown(name.Name), a.describeName(name, isHost))
		add(name.Span, "comes from", a.describeOrigins(places))
	} else if v, ok := a.variableAt(at); ok && len(v.definitions) > 0 {
		values := a.valuesOf(q.ctx, v)
		for _, inventory := range values {
			add(v.span, a.valuesHeading(v, inventory.run), a.describeValues(inventory, v.name()))
		}
		add(v.span, "variable "+v.name()+", strongest first",
			lists.Map(a.rankDefinitions(v, values), a.describeDefinition))
	}
	if play, span := a.playAt(at); play != nil && (!isName || play.Pattern() != name.Name) {
		add(span, "the play gets", a.describePlay(play))
	}
	if len(sections) == 0 {
		return nil, q.ctx.Err()
	}
	text := a.secretNames().Mask(strings.Join(sections, "\n\n"))
	return &hover{markupContent{"plaintext", text}, a.rangeOf(subject)}, q.ctx.Err()
}

func (a *analysis) valuesHeading(v variable, run *flow.Run) string {
	heading := v.name()
	if !run.Inventory.IsPlaceholder() {
		heading += " in " + a.label(run.Inventory)
	}
	if run.Program.Path != "" {
		heading += " with " + source.Rel(a.root, run.Program.Path)
	}
	return report.Safe(heading)
}

func (a *analysis) describeDefinition(d flow.Definition) string {
	return d.Span().Place(a.root) + ": " + diag.MaskMessage(d.Source())
}

// describeName returns a line for each inventory, with the same status that lint uses.
func (a *analysis) describeName(name rewrite.Place, isHost bool) (lines []string) {
	for _, scope := range a.scopesOf(name.Span.Path()) {
		if !scope.IsPlaceholder() {
			lines = append(lines, a.label(scope.Inventory)+": "+describeIn(scope, name.Name, isHost))
		}
	}
	return lines
}

func (a *analysis) label(inv *project.Inventory) string { return source.Rel(a.root, inv.Name) }

func describeIn(scope *names.Scope, name string, isHost bool) string {
	switch n := scope.Status(name); {
	case n.Status == names.Present && isHost:
		return groupsOf(scope, name)
	case n.Status == names.Present:
		return hostsOf(scope, name)
	case n.Status == names.Made && isHost:
		return "made by a run"
	case n.Status == names.Made:
		return "made by a run, with " + hostsOf(scope, name)
	case n.Status == names.Empty:
		return "empty"
	case n.Status == names.Unread:
		return "not known: " + diag.MaskMessage(n.Why)
	case n.Status == names.Misspelt && scope.Has(name):
		return hostsOf(scope, name) + ", but " + diag.MaskMessage(n.Why)
	default:
		return "missing: " + diag.MaskMessage(n.Why)
	}
}

// hostsOf describes the hosts that a group has in an inventory, or gets in one of its runs.
func hostsOf(scope *names.Scope, group string) string {
	hosts := hostList{isOpen: scope.Group(group) != nil && scope.MayFill(scope.Group(group))}
	for _, h := range scope.HostsOf(group) {
		hosts.add(scope.HostName(h), flow.Sure)
	}
	for _, run := range scope.Runs {
		if len(run.Joins) > 0 {
			_, reach := run.Group(group)
			hosts.addReach(run, reach)
		}
	}
	return hosts.String()
}

func groupsOf(scope *names.Scope, host string) string {
	h, isDeclared := scope.HostID(host)
	if !isDeclared {
		return "implicit"
	}
	groups := lists.Map(scope.HostGroups(h), func(g *inventory.Group) string { return g.Name })
	return "in " + listNames(slices.DeleteFunc(groups, func(group string) bool { return group == inventory.All }))
}

func (a *analysis) describeOrigins(places []rewrite.Place) []string {
	return slices.Compact(lists.Map(places, func(p rewrite.Place) string {
		place := source.NameOf(a.visible(p.Span.Path())).Place(a.root)
		if line := p.Span.From().Line; line > 0 {
			place = fmt.Sprintf("%s:%d", place, line)
		}
		if p.Use != nil {
			return place + ", at run time"
		}
		return place
	}))
}

// playAt returns the play whose pattern is at a place, and the span of that pattern or of the item in its list.
func (a *analysis) playAt(at source.Span) (*playbook.Play, source.Span) {
	for _, run := range a.runs {
		for _, play := range run.Plays {
			for _, item := range play.Play.Hosts.Items() {
				if span := item.Span(); span.Start <= at.Start && at.Start <= span.End &&
					a.isSameFile(span.Path(), at.Path()) {
					return play.Play, span
				}
			}
		}
	}
	return nil, source.Span{}
}

// describePlay returns a line for each inventory on which the play is run.
func (a *analysis) describePlay(play *playbook.Play) []string {
	var inventories []*project.Inventory
	hosts := map[*project.Inventory]*hostList{}
	for _, run := range a.runs {
		for _, followed := range run.Plays {
			if followed.Play != play || run.Inventory.IsPlaceholder() {
				continue
			}
			if hosts[run.Inventory] == nil {
				hosts[run.Inventory], inventories = new(hostList), append(inventories, run.Inventory)
			}
			hosts[run.Inventory].addReach(run, followed.Hosts)
		}
	}
	slices.SortStableFunc(inventories, compareInventories)
	return lists.Map(inventories, func(inv *project.Inventory) string {
		return a.label(inv) + ": " + hosts[inv].String()
	})
}

// hostList gathers hosts from several runs, each at its highest level.
type hostList struct {
	names  []string
	levels map[string]flow.Level
	// isOpen is set when there may be hosts that cannot be named.
	isOpen bool
}

func (l *hostList) add(name string, level flow.Level) {
	if l.levels == nil {
		l.levels = map[string]flow.Level{}
	}
	if l.levels[name] == flow.Never {
		l.names = append(l.names, name)
	}
	l.levels[name] = max(l.levels[name], level)
}

func (l *hostList) addReach(run *flow.Run, reach flow.Reach) {
	for h := range reach.Possible.All() {
		if h == flow.Anyone {
			l.isOpen = true
		} else {
			l.add(run.HostName(h), reach.Level(h))
		}
	}
}

func (l *hostList) String() string {
	var parts []string
	if sure := lists.Keep(l.names, func(name string) bool { return l.levels[name] == flow.Sure }); len(sure) > 0 {
		parts = append(parts, diag.Count(len(sure), "host")+" ("+listNames(sure)+")")
	}
	if maybe := lists.Keep(l.names, func(name string) bool { return l.levels[name] != flow.Sure }); len(maybe) > 0 {
		parts = append(parts, "maybe "+listNames(maybe))
	}
	if l.isOpen {
		parts = append(parts, "maybe hosts that only a real run knows")
	}
	return cmp.Or(strings.Join(parts, ", and "), "no hosts")
}

func listNames(all []string) string {
	if len(all) <= maxHoverNames {
		return strings.Join(lists.Map(all, report.MaskHost), ", ")
	}
	return report.FoldHosts(all, maxHoverNames)
}
