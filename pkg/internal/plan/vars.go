package plan

import (
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/flow"
	"github.com/invcheck/invcheck/pkg/internal/inventory"
	"github.com/invcheck/invcheck/pkg/internal/report"
	"github.com/invcheck/invcheck/pkg/internal/source"
)

// VarsFile is a file of variables that reaches a host, or the variables inside an inventory source, which have a Line.
type VarsFile struct {
	report.Place
	// Source is group, host or vars_files.
	Source string `json:"source"`
	Group  string `json:"group,omitzero"`
	// Plays are the numbers, from 1, of the host's plays that see the file.
	Plays []int `json:"plays"`
	// Readable is false for a file that is encrypted or broken.
	Readable bool `json:"readable"`
}

const (
	forGroup = "group"
	forHost  = "host"
	forPlay  = "vars_files"
)

// varsFiles merges the files of each play that the host may be in, since a play reads those beside its own playbook.
func (e *explainer) varsFiles(h inventory.HostID, host *Host) []VarsFile {
	byDir := map[string][]VarsFile{}
	inDir := func(dir string) []VarsFile {
		if byDir[dir] == nil {
			byDir[dir] = e.inventoryFiles(h, host, dir)
		}
		return slices.Clone(byDir[dir])
	}
	files := inDir("")
	for i, p := range e.run.Plays {
		if p.Hosts.Level(h) < flow.Possible {
			continue
		}
		// A group's files count from the task at which the host joins it.
		seen := slices.DeleteFunc(inDir(p.Body.Dir), func(file VarsFile) bool {
			return slices.ContainsFunc(host.Groups, func(m Membership) bool { return m.Group == file.Group && m.Play > i+1 })
		})
		for _, choice := range p.Body.VarsFiles {
			for _, file := range choice.Files {
				seen = append(seen, VarsFile{Place: e.place(source.NameOf(file.Path)), Source: forPlay, Readable: file.Problem == ""})
			}
		}
		files = mergeFiles(files, seen, i+1)
	}
	return files
}

// mergeFiles notes that a play sees some files, and puts the new ones in their place among the known.
func mergeFiles(known, seen []VarsFile, play int) []VarsFile {
	next := len(known)
	for _, file := range slices.Backward(seen) {
		i := slices.IndexFunc(known, file.isSame)
		if i < 0 {
			i, known = next, slices.Insert(known, next, file)
		}
		if next = i; !slices.Contains(known[i].Plays, play) {
			known[i].Plays = append(slices.Clip(known[i].Plays), play)
		}
	}
	return known
}

func (f VarsFile) isSame(other VarsFile) bool {
	return f.Place == other.Place && f.Source == other.Source && f.Group == other.Group
}

// inventoryFiles returns the host's group_vars, host_vars and inline variables, for the plays of one folder.
func (e *explainer) inventoryFiles(h inventory.HostID, host *Host, playbookDir string) []VarsFile {
	var made []string
	groups := map[string]bool{inventory.All: true}
	for _, m := range host.Groups {
		groups[m.Group], made = true, append(made, m.Group)
	}
	layers := slices.DeleteFunc(e.Inventory.GroupLayers(playbookDir, made), func(layer inventory.Layer) bool { return !groups[layer.Group] })
	files := []VarsFile{}
	for _, layer := range append(layers, e.hostLayers(h, host.Name, playbookDir)...) {
		file := VarsFile{
			Place: e.place(source.NameOf(layer.Path)), Source: forGroup, Group: layer.Group, Plays: []int{}, Readable: !layer.Unreadable,
		}
		if layer.Group == "" {
			file.Source = forHost
		}
		if len(layer.Vars) > 0 && slices.Contains(e.Inventory.Files, layer.Path) {
			file.Place = e.place(layer.Vars[0].Key)
		}
		// Where the playbook lies beside the inventory a file is read twice, and the later reading counts.
		files = append(slices.DeleteFunc(files, file.isSame), file)
	}
	return files
}

func (e *explainer) hostLayers(h inventory.HostID, name, playbookDir string) []inventory.Layer {
	if !e.isAdded(h) {
		return e.Inventory.HostLayers(playbookDir, h)
	}
	return e.Inventory.AddedHostLayers(playbookDir, name)
}
