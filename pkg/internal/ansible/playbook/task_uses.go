package playbook

import (
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/syntax/jinja"
)

// Names of add_host's arguments, each with its aliases.
var (
	HostArgs  = []string{"name", "host", "hostname"}
	GroupArgs = []string{"groups", "group", "groupname"}
)

// finishTask adds what depends on the whole task. The task's uses are f.Uses[first:].
func (f *File) finishTask(t *Task, first int) {
	f.defineApplied(t)
	for _, arg := range t.Args {
		t.Texts = append(t.Texts, arg.Data.texts()...)
		f.defineByArg(t, arg)
	}
	// The variables of apply are rendered only where they are read.
	if applied := t.Args.Get("apply").get("vars").texts(); applied != nil && t.IsDynamic() {
		t.Texts = slices.DeleteFunc(t.Texts, func(text *Text) bool { return slices.Contains(applied, text) })
	}
	t.Texts = append(t.Texts, t.DelegateTo.texts()...)
	t.passOnDelegate()
	for _, v := range t.Vars {
		v.ofTask = true
	}
	if when := t.Args.Get("apply").get("when"); when != nil && t.IsDynamic() && when.Texts == nil {
		t.When = append(t.When, f.conditions(when.node)...)
	}
	if ignores := t.Args.Get("apply").get("ignore_errors"); ignores != nil && ignores.node != nil && t.IsDynamic() {
		t.IgnoresErrors = t.IgnoresErrors || keywordOf(ignores.node) > Off
	}
	if t.Kind == Template {
		if syntax, _ := syntaxOf(t.Args.Get); syntax != (jinja.Syntax{}) {
			f.delimited = append(f.delimited, t)
		}
	}
	t.Made = createdBy(t)
	f.Uses = append(f.Uses, t.Made...)
	if host := piecesOf(t.DelegateTo); len(host) == 1 {
		f.Uses = append(f.Uses, nameUse(Delegate, host))
	}
	if text := t.DelegateTo.Text(); text.SoleExpr() != nil {
		text.markAsHost(text.SoleExpr())
	}
	if t.Loop != nil {
		f.loopUses(t.Loop, first)
		if t.Kind == Other && t.Loop.Plugin == "first_found" {
			t.noteTemplates(t.Loop.Items.node, t.Loop.Items)
		}
	}
	if t.Loop != nil || t.DelegateTo != nil {
		f.Routed = append(f.Routed, t)
	}
	var tests []*Use
	for _, condition := range t.When {
		tests = append(tests, condition.Uses...)
	}
	guard(f.Uses[first:], tests)
	if len(tests)+len(t.Made) > 1 {
		join(slices.Concat(tests, t.Made))
	}
}

func (f *File) defineByArg(t *Task, arg Var) {
	switch {
	case arg.Name == freeForm:
	case t.Kind == SetFact:
		f.define(&t.Facts, arg.Name, arg.Data)
		t.Facts[arg.Name].renderedOnce = true
	case t.Kind == AddHost && !slices.Contains(HostArgs, arg.Name) && !slices.Contains(GroupArgs, arg.Name):
		arg.renderedOnce = true
		f.Defines = append(f.Defines, &arg)
	case t.Kind == IncludeVars && arg.Name == "name":
		f.define(&t.Facts, t.Args.literal("name"), nil)
	case t.Module == "include" && arg.Name != "file":
		f.define(&t.Vars, arg.Name, arg.Data)
	}
}

func createdBy(t *Task) []*Use {
	var uses []*Use
	add := func(kind UseKind, names *Data, split bool) {
		for _, name := range names.Items() {
			for _, pieces := range forEachItem(piecesOf(name), t.Loop) {
				if split {
					uses = append(uses, listUses(kind, pieces)...)
				} else if fold(pieces) != "" {
					uses = append(uses, nameUse(kind, pieces))
				}
			}
		}
	}
	switch t.Kind {
	case GroupBy:
		add(Made, t.Args.Get("key"), false)
		add(Made, t.Args.Get("parents"), false)
	case AddHost:
		add(Made, t.Args.Get(GroupArgs...), true)
		add(HostMade, t.Args.Get(HostArgs...), false)
	}
	return uses
}

// loopUses adds the names that a loop passes to its task: `groups[item]`, and with_inventory_hostnames.
func (f *File) loopUses(loop *Loop, first int) {
	for _, use := range f.Uses[first:] {
		if use.Var != loop.Var {
			continue
		}
		use.Var = ""
		for _, item := range loop.written() {
			if name, ok := item.Literal(); ok && (use.Kind.NeedsGroup() || use.Kind == Delegate) && name.Source != "" {
				f.Uses = append(f.Uses, use.named(name))
			}
		}
	}
	if loop.Plugin == "inventory_hostnames" {
		for _, item := range loop.Items.Items() {
			f.Uses = append(f.Uses, termUses(piecesOf(item))...)
		}
	}
}
