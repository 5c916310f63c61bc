// Package vars shows which value a host gets for each variable, where it is set, and what it overrides.
package vars

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/similar"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
	"github.com/invcheck/invcheck/pkg/internal/eval/secret"
	"github.com/invcheck/invcheck/pkg/internal/lint/report"
	"github.com/invcheck/invcheck/pkg/internal/syntax/yamlsrc"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// Request says whose variables to show.
type Request struct {
	// Dir is the working directory.
	Dir       string
	Tree      *source.Tree
	Project   *project.Project
	Inventory *project.Inventory
	// Pair is nil if no playbook is given.
	Pair *project.Pair
	// Extra are the values of -e, weakest first.
	Extra []*playbook.File
	Host  string
	// Names are the variables to show, and nil for all.
	Names []string
	// Play is a play's number, from 1, or 0 for the host's first.
	Play        int
	ShowSecrets bool
}

// Report is the output of the vars command.
type Report struct {
	Version   int              `json:"version"`
	Host      string           `json:"host"`
	Inventory string           `json:"inventory"`
	Play      *Play            `json:"play,omitzero"`
	Variables []Variable       `json:"variables"`
	Unchecked []report.Skipped `json:"unchecked"`

	// isBrief truncates long values in the text format.
	isBrief bool
}

// Play is the play at whose start the variables are taken.
type Play struct {
	Number int    `json:"number"`
	Name   string `json:"name"`
	report.Place
}

// Variable is the effective definition of a variable, and its other definitions.
type Variable struct {
	Name string `json:"name"`
	// Set is false if no definition is certain to apply to the host.
	Set bool `json:"set"`
	Definition
	// Rendered is the value with its templates filled in, where it has some and the outcome is certain.
	Rendered *secret.Value `json:"rendered,omitzero"`
	// Merged is set when hash_behaviour has given the value keys from Overrides.
	Merged bool `json:"merged,omitzero"`
	// Overrides are the definitions with lower precedence, highest first.
	Overrides []Definition `json:"overrides"`
	// Unless are the definitions with higher precedence that may apply at run time, highest first.
	Unless []Definition `json:"unless,omitzero"`
	// Unread are the encrypted or broken files that may override the value.
	Unread []string `json:"unread,omitzero"`
	// Later are the tasks that may change the value, in running order.
	Later []Definition `json:"later,omitzero"`
	// Near is a variable with a similar name. It is given only if this one is not set.
	Near string `json:"near,omitzero"`
}

// Definition is one place that sets a variable.
type Definition struct {
	Value secret.Value `json:"value"`
	report.Place
	Source string `json:"source"`
	// Unknown is set for a value that exists only at run time, such as a registered result.
	Unknown bool `json:"unknown,omitzero"`
}

type explainer struct {
	Request
	variables flow.Variables
	masker    *secret.Masker
	// defined holds each variable's definitions, highest precedence first.
	defined map[string][]flow.Definition
	later   map[string][]flow.Definition
	// unread are the files that cannot be read, highest precedence first. unreadAbove is the number of them that
	// outrank each variable.
	unread      []string
	unreadAbove map[string]int
}

// Run explains a host's variables. It fails if the run has no such host or play, or if ctx is cancelled.
func Run(ctx context.Context, r Request) (*Report, error) {
	e := &explainer{Request: r}
	result := &Report{
		Version:   report.JSONVersion,
		Host:      report.MaskHost(r.Host),
		Inventory: e.rel(r.Inventory.Name),
		isBrief:   r.Names == nil,
	}
	run := e.follow(ctx)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	h, ok := run.HostID(r.Host)
	if !ok {
		return nil, r.Inventory.UnknownHost(r.Host, run.AddedHosts())
	}
	unchecked := slices.Clone(r.Inventory.AsRead.Unchecked)
	if r.Inventory.HasUnknownVars(h) {
		reason := "holds no variables, so those that a plugin gives to the host are unknown"
		path := r.Inventory.Snapshot.Path
		unchecked = append(unchecked, diag.Unchecked{Path: path, Reason: reason, Kind: diag.NotRun})
	}
	// With no playbook, the working directory stands for its folder, as it does for ansible-inventory.
	playbookDir := cmp.Or(r.Inventory.Config.PlaybookDir, r.Dir)
	if r.Pair == nil {
		e.variables = run.Variables(playbookDir, h)
	} else {
		i, err := e.choosePlay(run, h)
		if err != nil {
			return nil, err
		}
		play := run.Plays[i]
		e.variables, playbookDir = play.Variables(h), play.Body.Dir
		result.Play = &Play{i + 1, diag.MaskMessage(play.Play.Name), report.PlaceOf(r.Dir, play.Play.Span)}
		unchecked = append(unchecked, unfollowed(run, i)...)
	}
	unchecked = append(unchecked, r.Inventory.UnrunVarsPlugins(playbookDir)...)
	e.masker = secret.ForHost(e.variables)
	e.gather()
	names := r.Names
	if names == nil {
		names = slices.DeleteFunc(slices.Sorted(maps.Keys(e.defined)), e.isOnlyRegistered)
	}
	result.Variables = lists.Map(names, e.variable)
	result.Unchecked = report.SkippedOf(r.Dir, append(lists.Map(e.unread, e.whyUnread), unchecked...))
	return result, ctx.Err()
}

// LacksNamed reports whether a variable that the request names is set in no readable file.
func (r *Report) LacksNamed() bool {
	return slices.ContainsFunc(r.Variables, func(v Variable) bool { return !v.Set && v.Unless == nil })
}

func (e *explainer) rel(path string) string { return source.Rel(e.Dir, path) }

func (e *explainer) follow(ctx context.Context) *flow.Run {
	follower := flow.NewFollower(e.Project)
	if e.Pair != nil {
		return follower.Follow(ctx, *e.Pair, flow.Options{})
	}
	return follower.Idle(ctx, e.Inventory, playbook.Combine(e.Extra))
}

func (e *explainer) choosePlay(run *flow.Run, h inventory.HostID) (int, error) {
	gets := func(p *flow.Play) bool { return p.Hosts.Level(h) >= flow.Possible }
	first, playbook := slices.IndexFunc(run.Plays, gets), e.rel(run.Program.Path)
	switch {
	case first < 0:
		return 0, fmt.Errorf("no play of %s gets %q; run plan --host for the reason, or omit -p", playbook, e.Host)
	case e.Play == 0:
		return first, nil
	case e.Play > len(run.Plays):
		return 0, fmt.Errorf("--play %d: %s has %s", e.Play, playbook, diag.Count(len(run.Plays), "play"))
	case !gets(run.Plays[e.Play-1]):
		return 0, fmt.Errorf("play %d of %s does not get %q; the first that does is play %d", e.Play, playbook, e.Host,
			first+1)
	}
	return e.Play - 1, nil
}

// unfollowed returns the unreadable parts of the plays up to last. They may set variables too.
func unfollowed(run *flow.Run, last int) []diag.Unchecked {
	all := slices.Clone(run.Program.Unchecked)
	for _, play := range run.Plays[:last+1] {
		for _, item := range play.Body.Unchecked {
			if !slices.Contains(all, item) {
				all = append(all, item)
			}
		}
	}
	return all
}

func (e *explainer) gather() {
	e.defined, e.later, e.unreadAbove = map[string][]flow.Definition{}, map[string][]flow.Definition{}, map[string]int{}
	for _, file := range slices.Backward(e.Extra) {
		if file.Problem != "" {
			e.unread = append(e.unread, file.Path)
		}
	}
	for _, d := range e.variables.All() {
		if d.Unreadable && !slices.Contains(e.unread, d.Span().Path()) {
			e.unread = append(e.unread, d.Span().Path())
		}
		if d.IsFile {
			continue
		}
		if _, hasWinner := e.unreadAbove[d.Name]; !hasWinner && !d.Doubtful {
			e.unreadAbove[d.Name] = len(e.unread)
		}
		e.defined[d.Name] = append(e.defined[d.Name], d)
	}
	for _, d := range e.variables.Later() {
		e.later[d.Name] = append(e.later[d.Name], d)
	}
}

// isOnlyRegistered reports whether only register sets a variable, so that there is no value to show.
func (e *explainer) isOnlyRegistered(name string) bool {
	return !slices.ContainsFunc(e.defined[name], func(d flow.Definition) bool {
		_, isWritten := d.Written()
		return isWritten || d.Origin != flow.SetFact
	})
}

// unreadFor returns the unreadable files that may override a variable.
func (e *explainer) unreadFor(name string) []string {
	if count, hasWinner := e.unreadAbove[name]; hasWinner {
		return e.unread[:count]
	}
	return e.unread
}

func (e *explainer) whyUnread(path string) diag.Unchecked {
	if file, err := e.Tree.Read(path); err == nil && yamlsrc.IsVault(file) {
		return diag.Unchecked{Path: path, Reason: "is encrypted", Kind: diag.Encrypted}
	}
	return diag.Unchecked{
		Path:   path,
		Reason: "cannot be read as variables; run invcheck lint for details",
		Kind:   diag.Unreadable,
	}
}

func (e *explainer) variable(name string) Variable {
	v, definitions := Variable{Name: name, Overrides: []Definition{}}, e.defined[name]
	winner := slices.IndexFunc(definitions, func(d flow.Definition) bool { return !d.Doubtful })
	floor := flow.RoleDefaults
	if v.Set = winner >= 0; v.Set {
		floor = definitions[winner].Origin
		v.Definition, v.Overrides = e.definition(definitions[winner]), lists.Map(definitions[winner+1:], e.definition)
		written, merged := e.variables.Written(name)
		v.Value, v.Merged = e.shown(definitions[winner], written), merged
		v.Rendered = e.rendered(definitions[winner], written)
		definitions = definitions[:winner]
	} else if definitions == nil {
		v.Near, _ = similar.Closest(name, slices.Sorted(maps.Keys(e.defined)))
	}
	for _, d := range definitions {
		v.Unless = append(v.Unless, e.definition(d))
	}
	for _, path := range e.unreadFor(name) {
		v.Unread = append(v.Unread, e.rel(path))
	}
	for _, d := range e.later[name] {
		if d.Origin >= floor {
			v.Later = append(v.Later, e.definition(d))
		}
	}
	return v
}

func (e *explainer) definition(d flow.Definition) Definition {
	written, isKnown := d.Written()
	place := report.PlaceOf(e.Dir, d.Span())
	if d.Origin == flow.ExtraVars && !e.Tree.IsFile(d.Span().Path()) { // It is from the command line.
		place.Line = 0
	}
	return Definition{Value: e.shown(d, written), Place: place, Source: d.Source(), Unknown: !isKnown}
}

func (e *explainer) shown(d flow.Definition, v any) secret.Value {
	if e.ShowSecrets {
		return secret.Revealed(v)
	}
	return e.masker.Mask(d, v)
}

// rendered returns a variable's value with its templates filled in. It returns nil if that equals the written value,
// if any of it is uncertain, or if a secret went into it.
func (e *explainer) rendered(winner flow.Definition, written any) *secret.Value {
	rendered, from, isKnown := e.variables.Rendered(winner.Name)
	if !isKnown || secret.Revealed(rendered).String() == secret.Revealed(written).String() {
		return nil
	}
	for _, d := range from {
		if d.Name != winner.Name && len(e.unreadFor(d.Name)) > 0 || !e.ShowSecrets && e.masker.HoldsSecret(d) {
			return nil
		}
	}
	return new(e.shown(winner, rendered))
}
