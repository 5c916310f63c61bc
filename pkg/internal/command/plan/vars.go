package plan

import (
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
	"github.com/invcheck/invcheck/pkg/internal/lint/report"
)

// VarsFile is a variables file that applies to a host. For the variables in an inventory source, it also has a Line.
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
func (e *explainer) varsFiles(h inventory.HostID) []VarsFile {
	files := e.filesOf(e.run.Variables("", h))
	for i, p := range e.run.Plays {
		if p.Hosts.Level(h) < flow.Possible {
			continue
		}
		seen := e.filesOf(p.Variables(h).AtEnd()) // A group's files count from the task at which the host joins it.
		files = mergeFiles(files, seen, i+1)
	}
	return files
}

// mergeFiles records that a play reads the files in seen, and inserts the new ones into known in order of precedence.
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

var fileSources = map[flow.Origin]string{flow.OfGroup: forGroup, flow.OfHost: forHost, flow.VarsFiles: forPlay}

// filesOf returns a host's group_vars, host_vars, inline variables and vars_files, weakest first.
func (e *explainer) filesOf(variables flow.Variables) []VarsFile {
	files := []VarsFile{}
	for _, d := range slices.Backward(variables.Files()) {
		file := VarsFile{
			Place:    e.place(d.Span()),
			Source:   fileSources[d.Origin],
			Group:    d.Owner,
			Plays:    []int{},
			Readable: !d.Unreadable,
		}
		// Where the playbook lies beside the inventory a file is read twice, and the later reading counts.
		files = append(slices.DeleteFunc(files, file.isSame), file)
	}
	return files
}
