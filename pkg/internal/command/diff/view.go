package diff

import (
	"context"
	"maps"
	"path/filepath"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
)

// view is an inventory's variables as some plays see them: with the files beside their playbook, and the groups that
// their run makes.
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
	// groupsSetting and hostsSetting have the groups and hosts that set each variable. They are built on first use.
	groupsSetting map[string][]string
	hostsSetting  map[string][]inventory.HostID
}

func (v *version) view(run *flow.Run, dir string) view {
	tree := v.project.Tree()
	if dir != "" && !tree.IsDir(filepath.Join(dir, inventory.GroupVarsDir)) &&
		!tree.IsDir(filepath.Join(dir, inventory.HostVarsDir)) {
		dir = ""
	}
	vars := v.vars.Get(dir, func() *groupVars {
		vars := &groupVars{
			dir: dir, layers: v.GroupLayers(dir, v.VarsOnlyGroups(dir)), byGroup: map[string][]inventory.Layer{},
		}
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

// idleView is for an inventory with no play. It looks for variables where a playbook of the project would be.
func (v *version) idleView(ctx context.Context) view {
	return v.view(v.follower.Idle(ctx, v.Inventory, nil), v.StartDir)
}

// isLike reports whether two views of one version show the same variables.
func (v view) isLike(other view) bool {
	return v.groupVars == other.groupVars && maps.EqualFunc(v.joined, other.joined, func(a, b flow.Reach) bool {
		return a.Sure.Equal(b.Sure) && a.Possible.Equal(b.Possible)
	})
}

func (v view) hostLayers(h inventory.HostID) []inventory.Layer {
	return v.run.Inventory.HostLayers(v.dir, h)
}

// definers returns the groups and the hosts that set a variable.
func (v view) definers(name string) ([]string, []inventory.HostID) {
	if v.groupsSetting == nil {
		v.groupsSetting, v.hostsSetting = map[string][]string{}, map[string][]inventory.HostID{}
		for _, layer := range v.layers {
			for _, variable := range layer.Vars {
				v.groupsSetting[variable.Name] = append(v.groupsSetting[variable.Name], layer.Group)
			}
		}
		for h := range inventory.HostID(v.run.Inventory.HostCount()) {
			for _, layer := range v.hostLayers(h) {
				for _, variable := range layer.Vars {
					v.hostsSetting[variable.Name] = append(v.hostsSetting[variable.Name], h)
				}
			}
		}
	}
	return v.groupsSetting[name], v.hostsSetting[name]
}

func isFromInventory(d flow.Definition) bool {
	return d.Origin == flow.OfGroup || d.Origin == flow.OfHost
}

// setting is the value that a host gets for one name.
type setting struct {
	// winner is nil if no value is certain.
	winner *flow.Definition
	value  any
	// doubtful are the definitions that beat the winner if a real run gives them to the host.
	doubtful []flow.Definition
}

func (v view) setting(h inventory.HostID, name string) setting {
	return settingOf(v.run.Variables(v.dir, h), name, isFromInventory)
}

// settingOf returns what the wanted definitions of a name come to.
func settingOf(vars flow.Variables, name string, isWanted func(flow.Definition) bool) setting {
	all := lists.Keep(vars.Definitions(name), isWanted)
	i := slices.IndexFunc(all, func(d flow.Definition) bool { return !d.Doubtful })
	if i < 0 {
		return setting{doubtful: all}
	}
	written, _ := vars.WrittenBy(all)
	return setting{&all[i], written, all[:i]}
}

// unreadable returns the encrypted and broken files that a host gets.
func (v view) unreadable(h inventory.HostID) []flow.Definition {
	return lists.Keep(
		v.run.Variables(v.dir, h).Files(),
		func(d flow.Definition) bool { return d.Unreadable && isFromInventory(d) },
	)
}

// text returns the content of a file, or "" if it cannot be read.
func (v *version) text(path string) string {
	if file, err := v.project.Tree().Read(path); err == nil {
		return file.Text
	}
	return ""
}
