package diff

import (
	"context"
	"maps"
	"math"
	"math/big"
	"path/filepath"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
	"github.com/invcheck/invcheck/pkg/internal/syntax/value"
)

// view is an inventory's variables as some plays see them: with the files beside their playbook, and the groups that their run makes.
type view struct {
	*groupVars
	run *flow.Run
	// joined are the groups with variables that the run adds hosts to.
	joined map[string]flow.Reach
}

// groupVars are the variables of all groups, with those in one playbook folder.
type groupVars struct {
	dir     string
	layers  []inventory.Layer
	byGroup map[string][]inventory.Layer
}

func (v *version) view(run *flow.Run, dir string) view {
	tree := v.project.Tree()
	if dir != "" && !tree.IsDir(filepath.Join(dir, inventory.GroupVarsDir)) && !tree.IsDir(filepath.Join(dir, inventory.HostVarsDir)) {
		dir = ""
	}
	vars := v.vars.Get(dir, func() *groupVars {
		vars := &groupVars{dir, v.GroupLayers(dir, v.VarsOnlyGroups(dir)), map[string][]inventory.Layer{}}
		for _, layer := range vars.layers {
			vars.byGroup[layer.Group] = append(vars.byGroup[layer.Group], layer)
		}
		return vars
	})
	joined := map[string]flow.Reach{}
	for _, join := range run.Joins {
		for _, group := range append([]string{join.Group}, run.Parents(join.Group)...) {
			if vars.byGroup[group] != nil && group != inventory.All {
				_, joined[group] = run.Group(group)
			}
		}
	}
	return view{vars, run, joined}
}

func (v *version) viewOf(p *flow.Play) view { return v.view(p.Run(), p.Body.Dir) }

// idleView is for an inventory with no play. It looks for variables where a playbook of the project would lie.
func (v *version) idleView(ctx context.Context) view {
	return v.view(v.follower.Idle(ctx, v.Inventory, nil), v.StartDir)
}

// isLike tells whether two views of one version show the same.
func (v view) isLike(other view) bool {
	return v.groupVars == other.groupVars && maps.EqualFunc(v.joined, other.joined, func(a, b flow.Reach) bool {
		return a.Sure.Equal(b.Sure) && a.Possible.Equal(b.Possible)
	})
}

func (v view) hostLayers(h inventory.HostID) []inventory.Layer {
	return v.run.Inventory.HostLayers(v.dir, h)
}

func isOfInventory(d flow.Definition) bool {
	return d.Origin == flow.OfGroup || d.Origin == flow.OfHost
}

// setting is what the inventory gives a host under one name.
type setting struct {
	// winner is nil if no value is certain.
	winner *flow.Definition
	value  any
	// doubtful beat the winner if the host joins their groups.
	doubtful []flow.Definition
}

func (v view) setting(h inventory.HostID, name string) setting {
	vars := v.run.Variables(v.dir, h)
	all := lists.Keep(vars.Definitions(name), isOfInventory)
	i := slices.IndexFunc(all, func(d flow.Definition) bool { return !d.Doubtful })
	if i < 0 {
		return setting{doubtful: all}
	}
	written, _ := vars.WrittenBy(all)
	return setting{&all[i], written, all[:i]}
}

// unreadable returns the encrypted and broken files that a host gets.
func (v view) unreadable(h inventory.HostID) []flow.Definition {
	return lists.Keep(v.run.Variables(v.dir, h).Files(), func(d flow.Definition) bool { return d.Unreadable && isOfInventory(d) })
}

// text returns the content of a file, or "" if it cannot be read.
func (v *version) text(path string) string {
	if file, err := v.project.Tree().Read(path); err == nil {
		return file.Text
	}
	return ""
}

// sameValue tells whether two values have the same types and content. The order of a mapping's keys does not count.
func sameValue(a, b any) bool {
	switch a := a.(type) {
	case []any:
		b, ok := b.([]any)
		return ok && slices.EqualFunc(a, b, sameValue)
	case *value.Map:
		b, ok := b.(*value.Map)
		if !ok || a.Len() != b.Len() {
			return false
		}
		for key, inner := range a.All() {
			if other, ok := b.Get(key); !ok || !sameValue(inner, other) {
				return false
			}
		}
		return true
	case *big.Int:
		b, ok := b.(*big.Int)
		return ok && a.Cmp(b) == 0
	case float64:
		b, ok := b.(float64)
		return ok && (a == b || math.IsNaN(a) && math.IsNaN(b))
	}
	return a == b
}
