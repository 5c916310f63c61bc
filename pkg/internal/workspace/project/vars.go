package project

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

// VarsFolder is a group_vars or host_vars folder.
type VarsFolder struct {
	Path     string
	ForHosts bool
	// Inventories are the checked inventories that read it.
	Inventories []*Inventory
	// BesidePlaybook is set when it is read with whatever inventory a playbook is run on.
	BesidePlaybook bool
}

// findVars finds the folders of variables, and reads their files as code.
func (p *Project) findVars() {
	tree := p.loader.Tree
	byReal := map[string]*VarsFolder{}
	addFolder := func(path, name string, inv *Inventory, besidePlaybook bool) {
		if path == "" || tree.Entry(path).Kind == source.Missing || p.loader.Settings.Excluded(path) {
			return
		}
		real := tree.Real(path)
		if byReal[real] == nil {
			byReal[real] = &VarsFolder{Path: path, ForHosts: name == inventory.HostVarsDir}
			p.VarsFolders = append(p.VarsFolders, byReal[real])
		}
		folder := byReal[real]
		if !tree.Entry(path).Link {
			folder.Path = path
		}
		if folder.BesidePlaybook = folder.BesidePlaybook || besidePlaybook; !slices.Contains(folder.Inventories, inv) {
			folder.Inventories = append(folder.Inventories, inv)
		}
	}
	names := []string{inventory.GroupVarsDir, inventory.HostVarsDir}
	add := func(dir string, inv *Inventory, besidePlaybook bool) {
		for _, name := range names {
			addFolder(filepath.Join(dir, name), name, inv, besidePlaybook)
		}
	}
	for _, inv := range lists.Keep(p.Inventories, func(inv *Inventory) bool { return !inv.Template }) {
		for _, dir := range inv.VarsDirs {
			add(dir, inv, false)
		}
		for _, name := range names {
			addFolder(inv.LinkedVars[name], name, inv, false)
		}
	}
	for _, pair := range p.Pairs {
		for _, file := range pair.Program.Playbooks {
			add(filepath.Dir(file.Path), pair.Inventory, true)
		}
	}
	p.readVars()
}

func (p *Project) readVars() {
	p.varsFiles = map[*Inventory][]*playbook.File{}
	for _, folder := range p.VarsFolders {
		var paths []string
		entries, _ := p.loader.Tree.List(folder.Path)
		for _, entry := range entries {
			if strings.HasPrefix(entry.Name, ".") { // No group or host has such a name.
				continue
			}
			name := VarsName(p.Config, entry)
			paths = append(paths, inventory.VarsFiles(p.loader.Tree, p.Config, folder.Path, name)...)
		}
		isIncluded := func(path string) bool { return !p.loader.Settings.Excluded(path) }
		files := memo.Parallel(lists.Keep(paths, isIncluded), p.loader.Library.VarsFile)
		for _, inv := range folder.Inventories {
			p.varsFiles[inv] = append(p.varsFiles[inv], files...)
		}
	}
	for _, inv := range p.Inventories {
		p.varsFiles[inv] = append(p.varsFiles[inv], p.inlineVars(inv)...)
	}
}

var inlineVarCount = source.LimitCount(150_000, "variables of groups, and templates of hosts, inside one inventory")

// inlineVars returns the variables in an inventory's own sources that may name a group:
// the groups' variables, and those of hosts that are templates.
func (p *Project) inlineVars(inv *Inventory) []*playbook.File {
	var vars []inventory.Var
	add := func(layers []inventory.Layer, all bool) {
		for _, layer := range layers {
			for _, v := range layer.Vars {
				text, isText := v.Value.(string)
				if inlineVarCount.Allows(len(vars)) && slices.Contains(inv.Files, v.Key.Path()) &&
					(all || isText && strings.Contains(text, "{{")) {
					vars = append(vars, v)
				}
			}
		}
	}
	sourcesHold := func(marks ...string) bool {
		return slices.ContainsFunc(inv.Files, func(path string) bool {
			file, err := p.loader.Tree.Read(path)
			isInFile := func(mark string) bool { return strings.Contains(file.Text, mark) }
			return err == nil && slices.ContainsFunc(marks, isInFile)
		})
	}
	if sourcesHold("vars") {
		add(inv.GroupLayers("", nil), true)
	}
	if sourcesHold("groups", "group_names", "hostvars") {
		for h := range inventory.HostID(inv.HostCount()) {
			add(inv.HostLayers("", h), false)
		}
	}
	if !inlineVarCount.Allows(len(vars)) {
		reason := "the names in its variables, since it has more than " + inlineVarCount.String()
		p.Unchecked = append(p.Unchecked, diag.Unchecked{
			Path: vars[0].Key.Path(), Reason: reason, Kind: diag.OverLimit,
		})
		return nil
	}
	return slices.DeleteFunc(lists.Map(vars, p.InventoryVar), func(file *playbook.File) bool { return file == nil })
}

// InventoryVar returns a variable of an inventory as a file of code with that one variable, or nil if it cannot hold
// code.
func (p *Project) InventoryVar(v inventory.Var) *playbook.File {
	if v.Node != nil {
		return p.loader.Library.Value(v.Name, v.Node)
	}
	if text, ok := v.Value.(string); ok {
		return playbook.StringValue(v.Name, text, v.Key)
	}
	return nil
}
