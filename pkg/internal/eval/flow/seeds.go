package flow

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/eval/reads"
	"github.com/invcheck/invcheck/pkg/internal/syntax/jinja"
	"github.com/invcheck/invcheck/pkg/internal/syntax/value"
)

// sourceKey is everything that decides which variables a user gives.
type sourceKey struct {
	vars *inventoryVars
	// extraNames are the names of -e.
	extraNames string
}

// userVars are the variables that an inventory and -e give.
type userVars struct {
	// suspects are those of a play whose hosts lack no variable.
	suspects *suspects
	// partial are the variables that have no default and that some hosts may lack, in order.
	partial []string
}

func (v *ValueSearch) prepare() {
	v.dynamicReaders = sync.OnceValue(func() (names []string) {
		for _, file := range v.follower.project.Files {
			for _, variable := range file.Defines {
				if variable.Data != nil && slices.ContainsFunc(variable.Data.Texts, readsByName) {
					names = append(names, variable.Name)
				}
			}
		}
		return names
	})
}

func (v *ValueSearch) suspectsOf(p *Play) *suspects {
	key := sourceKey{vars: p.run.state.fleet.vars(p.Body.Dir)}
	if len(p.run.ExtraVars) > 0 {
		key.extraNames = fmt.Sprintf("%q", slices.Sorted(maps.Keys(p.run.ExtraVars)))
	}
	user := remember(v.follower, &v.bySource, key, func() *userVars { return v.userVarsOf(p) })
	mayLack := func(name string) bool { return !p.Hosts.Sure.Without(key.vars.ownersOf(name, p.start)).Empty() }
	unset := lists.Keep(user.partial, mayLack)
	if len(unset) == 0 {
		return user.suspects
	}
	return remember(v.follower, &user.suspects.byUnset, strings.Join(unset, "\x00"), func() *suspects {
		return user.suspects.withUnset(v.follower.project.Index, unset)
	})
}

func (v *ValueSearch) userVarsOf(p *Play) *userVars {
	vars, index := p.run.state.fleet.vars(p.Body.Dir), reads.Of(v.follower.project)
	seeds := map[string]marks{}
	names := slices.Clone(v.nearby(p.run.Inventory))
	for name, definitions := range vars.byGroup {
		names = append(names, name)
		differs := func(d groupVar) bool { return !repeatsDefaults(d.Value, index.Defaults(name)) }
		if !slices.ContainsFunc(definitions, differs) && vars.byHost().owners[name] == nil {
			continue
		}
		for _, d := range definitions {
			seeds[name] |= fromUser | valueMarks(d.Value) | expectedMarks(d.Value, index.Defaults(name))
			file := v.follower.project.InventoryVar(*d.Var)
			if file != nil && slices.ContainsFunc(file.Texts, hasLookup) {
				seeds[name] |= riskKey
			}
		}
	}
	for name := range vars.byHost().owners {
		names = append(names, name)
		seeds[name] |= fromUser | fromHost | vars.byHost().marks[name] | expectedMarks("", index.Defaults(name))
	}
	for name := range p.run.ExtraVars {
		seeds[name] = anyValue | riskKey
	}
	if !p.run.Inventory.Config.CachesFacts {
		seeds["hostvars"] = riskFacts
	}
	isForAll := func(d groupVar) bool { return d.layer.Group == inventory.All }
	names = lists.Keep(names, func(name string) bool {
		return index.Defaults(name) == nil && p.run.ExtraVars[name] == nil && !playbook.IsBuiltIn(name) &&
			!slices.ContainsFunc(vars.byGroup[name], isForAll)
	})
	if len(names) > manyNames {
		names = lists.Keep(names, index.IsRead)
	}
	// Inventories of one layout have the same seeds, and so share the rest of the work.
	shared := remember(v.follower, &v.bySeeds, fmt.Sprint(seeds), func() *suspects { return v.newSuspects(seeds) })
	return &userVars{suspects: shared, partial: slices.Compact(slices.Sorted(slices.Values(names)))}
}

// manyNames is the number of partial variables from which it pays to drop those that no code reads.
const manyNames = 100

// hasLookup reports whether a text looks up a key in anything but groups and hostvars.
func hasLookup(text *playbook.Text) (found bool) {
	jinja.Walk(text.Root(), func(n jinja.Node) bool {
		subject := subjectOf(n)
		found = found || subject != nil && !isMagicName(subject)
		return !found
	})
	return found
}

// repeatsDefaults reports whether a value only says what the roles would say without it, as copies of a sample do.
func repeatsDefaults(written any, defaults []*playbook.Var) bool {
	differs := func(d *playbook.Var) bool { return !value.Equal(d.Data.Written(), written) }
	return len(defaults) > 0 && !slices.ContainsFunc(defaults, differs)
}

// valueMarks returns fromShape if v may be a list or a mapping, and fromText if it holds text that spells a boolean.
func valueMarks(v any) (found marks) {
	switch v := v.(type) {
	case string:
		if spelledBoolean(v) != jinja.Maybe {
			return fromText
		}
		if v = strings.TrimSpace(v); strings.IndexAny(v, "[{") == 0 && strings.LastIndexAny(v, "]}") == len(v)-1 {
			return fromShape
		}
	case []any:
		for _, item := range v {
			found |= valueMarks(item)
		}
		return found | fromShape
	case *value.Map:
		for _, item := range v.All() {
			found |= valueMarks(item)
		}
		return found | fromShape
	}
	return 0
}

// expectedMarks returns fromShape if a value replaces a list or a mapping, and fromText if it is text for a boolean.
func expectedMarks(written any, defaults []*playbook.Var) (found marks) {
	_, isText := written.(string)
	for _, d := range defaults {
		switch d.Data.Written().(type) {
		case []any, *value.Map:
			found |= fromShape
		case bool:
			if isText {
				found |= fromText
			}
		}
	}
	return found
}
