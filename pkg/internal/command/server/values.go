package server

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
	"github.com/invcheck/invcheck/pkg/internal/eval/reads"
	"github.com/invcheck/invcheck/pkg/internal/eval/secret"
	"github.com/invcheck/invcheck/pkg/internal/lint/names"
	"github.com/invcheck/invcheck/pkg/internal/syntax/jinja"
	"github.com/invcheck/invcheck/pkg/internal/workspace/convention"
)

const (
	// maxValueHosts limits the hosts of one inventory for which a request finds the winning definition.
	maxValueHosts = 20_000
	// maxValueWidth is how many characters of a value are shown.
	maxValueWidth = 100
)

// inventoryValues is what the hosts of one inventory get for a variable in one run.
type inventoryValues struct {
	run     *flow.Run
	winners []*winner
	// seen are the definitions that reach any of the hosts.
	seen []flow.Definition
	// skipped counts the hosts past maxValueHosts.
	skipped int
}

// winner is a definition with the hosts for which it wins.
type winner struct {
	flow.Definition
	// isSet is false for the hosts that have no certain definition.
	isSet bool
	// mayLose is set if only a real run can rule out a stronger definition.
	mayLose bool
	hosts   []inventory.HostID
	// variables are those of the first few hosts.
	variables []flow.Variables
}

// valuesOf returns the values of a variable in the inventories that best fit the file under the cursor.
// If none has hosts, it returns what any host gets.
func (a *analysis) valuesOf(ctx context.Context, v variable) []inventoryValues {
	scopes := a.scopesOf(v.span.Path())
	for _, isPreferred := range []func(*names.Scope) bool{
		func(s *names.Scope) bool { return s.Owns(v.span.Path()) },
		func(s *names.Scope) bool { return kindOf(s.Inventory) == usersInventory },
		func(s *names.Scope) bool { return s.HostCount() > 0 },
	} {
		if preferred := lists.Keep(scopes, isPreferred); len(preferred) > 0 {
			scopes = preferred
		}
	}
	var all []inventoryValues
	for _, scope := range scopes {
		if len(all) == maxHoverInventories {
			break
		}
		p := a.projectOf(scope)
		run, sites := a.chooseRun(p, scope, v)
		if run == nil && scope.Owns(v.span.Path()) {
			run = p.Follower.Idle(ctx, scope.Inventory, nil)
		}
		if run != nil && ctx.Err() == nil {
			all = append(all, valuesAt(run, sites, v.name()))
		}
	}
	return all
}

func (a *analysis) projectOf(scope *names.Scope) *names.Project {
	return a.projects[slices.IndexFunc(a.projects, func(p *names.Project) bool {
		return slices.Contains(p.Scopes, scope)
	})]
}

// readSite is a point in a run. With a nil step, it is the start of the play.
type readSite struct {
	play *flow.Play
	step *playbook.Step
}

// chooseRun returns the run of an inventory that the user most likely means, with the points in it at which to take
// the value. That is the run of the playbook under the cursor, or else the main one of those that use the file.
func (a *analysis) chooseRun(p *names.Project, scope *names.Scope, v variable) (*flow.Run, []readSite) {
	runs := sortedBy(scope.Runs, func(run *flow.Run) []int {
		steps := 0
		for _, play := range run.Plays {
			steps += len(play.Body.Steps)
		}
		isOpen := a.isSameFile(run.Program.Path, v.span.Path())
		isMain := convention.IsMainPlaybook(filepath.Base(run.Program.Path))
		return []int{firstIf(isOpen), firstIf(run.Evidence == diag.Named), firstIf(isMain), -steps}
	})
	for _, run := range runs {
		if sites := a.sitesAtCursor(run, v.span); len(sites) > 0 {
			return run, sites
		}
	}
	// The cursor is in a file of variables, so the value counts where a task first reads it.
	index := reads.Of(p.Project)
	dependents := index.Dependents(v.name())
	runs = lists.Keep(runs, func(run *flow.Run) bool {
		isOpen := func(file *playbook.File) bool { return a.isSameFile(file.Path, v.span.Path()) }
		return scope.Owns(v.span.Path()) || slices.ContainsFunc(p.Reached(run.Program), isOpen) ||
			slices.ContainsFunc(p.VarsOf(scope.Inventory), isOpen)
	})
	for _, run := range runs {
		var sites []readSite
		for _, play := range run.Plays {
			if steps := index.StepsReading(play.Body, dependents); len(steps) > 0 &&
				play.Hosts.Best() >= flow.Possible {
				sites = append(sites, readSite{play, steps[0]})
			}
		}
		if len(sites) > 0 {
			return run, sites
		}
	}
	if len(runs) == 0 {
		return nil, nil
	}
	return runs[0], lists.Map(runs[0].Plays, func(play *flow.Play) readSite { return readSite{play: play} })
}

func firstIf(condition bool) int {
	if condition {
		return 0
	}
	return 1
}

// sitesAtCursor returns, for each play that gets to the cursor, the task or the play that the cursor is in.
func (a *analysis) sitesAtCursor(run *flow.Run, at source.Span) []readSite {
	isSame := map[*source.File]bool{}
	isInFile := func(file *source.File) bool {
		if _, isKnown := isSame[file]; !isKnown {
			isSame[file] = file != nil && a.isSameFile(file.Path, at.Path())
		}
		return isSame[file]
	}
	// Only the start of a play or a task is known, so the cursor is in the last one that starts above it.
	var sites []readSite
	nearest := -1
	add := func(site readSite, start int) {
		if start > nearest {
			sites, nearest = nil, start
		}
		if start == nearest && !slices.ContainsFunc(sites,
			func(other readSite) bool { return other.play == site.play }) {
			sites = append(sites, site)
		}
	}
	isAbove := func(span source.Span) bool { return span.Start <= at.Start && isInFile(span.File) }
	for _, play := range run.Plays {
		if isAbove(play.Play.Span) {
			add(readSite{play: play}, play.Play.Span.Start)
		}
		for _, step := range play.Body.Steps {
			if isAbove(step.Task.Span) {
				add(readSite{play, step}, step.Task.Span.Start)
			} else if slices.ContainsFunc(step.Templates,
				func(file *playbook.File) bool { return isInFile(file.Source) }) {
				add(readSite{play, step}, 0)
			}
		}
	}
	return lists.Keep(sites, func(site readSite) bool { return site.play.Hosts.Best() >= flow.Possible })
}

// valuesAt takes each host's value at the first of the sites that the host gets to.
// Without sites, it takes the values that the inventory alone gives.
func valuesAt(run *flow.Run, sites []readSite, name string) inventoryValues {
	type key struct {
		span    source.Span
		mayLose bool
	}
	values, byKey, isSeen := inventoryValues{run: run}, map[key]*winner{}, map[source.Span]bool{}
	var done flow.Hosts
	count := 0
	add := func(h inventory.HostID, variablesOf func() flow.Variables) {
		if done.Has(h) {
			return
		}
		if done.Add(h); count == maxValueHosts {
			values.skipped++
			return
		}
		count++
		variables := variablesOf()
		definitions := variables.Definitions(name)
		for _, d := range definitions {
			if !isSeen[d.Span()] {
				isSeen[d.Span()], values.seen = true, append(values.seen, d)
			}
		}
		w := &winner{mayLose: len(definitions) > 0}
		k := key{mayLose: w.mayLose}
		if i := slices.IndexFunc(definitions, func(d flow.Definition) bool { return !d.Doubtful }); i >= 0 {
			w = &winner{Definition: definitions[i], isSet: true, mayLose: i > 0}
			k = key{w.Span(), w.mayLose}
		}
		if byKey[k] == nil {
			byKey[k], values.winners = w, append(values.winners, w)
		}
		w = byKey[k]
		if w.hosts = append(w.hosts, h); len(w.variables) < convention.SampledHosts {
			w.variables = append(w.variables, variables)
		}
	}
	for _, site := range sites {
		for h := range site.play.Hosts.Possible.All() {
			if h >= 0 || run.Inventory.HostCount() == 0 {
				add(h, func() flow.Variables { return site.play.VariablesAt(site.step, h) })
			}
		}
	}
	if len(sites) == 0 {
		for h := range inventory.HostID(run.Inventory.HostCount()) {
			add(h, func() flow.Variables { return run.Variables("", h) })
		}
	}
	return values
}

// describeValues returns a line for each winning definition, with the value and the hosts that get it.
func (a *analysis) describeValues(values inventoryValues, name string) []string {
	var lines []string
	for _, w := range values.winners[:min(len(values.winners), maxHoverLines)] {
		var hosts hostList
		for _, h := range w.hosts {
			if h != flow.Anyone {
				hosts.add(values.run.HostName(h), flow.Sure)
			}
		}
		who := "any host"
		if len(hosts.names) > 0 {
			who = hosts.String()
		}
		switch {
		case w.isSet:
			line := fmt.Sprintf("%s for %s, from %s", w.describeValue(name), who, w.Span().Place(a.root))
			if w.mayLose {
				line += ", unless a task sets another"
			}
			lines = append(lines, line)
		case w.mayLose:
			lines = append(lines, "known only in a run for "+who)
		default:
			lines = append(lines, "not set for "+who)
		}
	}
	if more := len(values.winners) - len(lines); more > 0 {
		lines = append(lines, fmt.Sprintf("and %s", diag.Count(more, "other definition")))
	}
	if values.skipped > 0 {
		lines = append(lines, fmt.Sprintf("not worked out for the last %s", diag.Count(values.skipped, "host")))
	}
	return lines
}

// describeValue returns the masked value, and what it renders as if that is the same for all its hosts.
func (w *winner) describeValue(name string) string {
	if _, isKnown := w.Written(); !isKnown {
		return "a value known only in a run"
	}
	masker := secret.ForHost(w.variables[0])
	merged, _ := w.variables[0].Written(name)
	written := masker.Mask(w.Definition, merged).String()
	if len(w.hosts) > len(w.variables) || !jinja.IsTemplated(written) {
		return shortened(written)
	}
	var rendered []string
	for i, variables := range w.variables {
		if i > 0 {
			masker = secret.ForHost(variables)
		}
		value, isKnown := masker.Rendered(variables, name)
		if !isKnown || value.IsMasked() || hasUnreadableFile(variables) {
			return shortened(written)
		}
		rendered = append(rendered, value.String())
	}
	if rendered = slices.Compact(rendered); len(rendered) > 1 || rendered[0] == written {
		return shortened(written)
	}
	return fmt.Sprintf("%s (renders as %s)", shortened(written), shortened(rendered[0]))
}

// hasUnreadableFile reports whether an encrypted or broken file may give the host any other value.
func hasUnreadableFile(variables flow.Variables) bool {
	return slices.ContainsFunc(variables.Files(), func(d flow.Definition) bool { return d.Unreadable })
}

func shortened(value string) string {
	if runes := []rune(value); len(runes) > maxValueWidth {
		return string(runes[:maxValueWidth]) + "..."
	}
	return value
}
