package inventory

import (
	"maps"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/syntax/yamlsrc"
)

// HostVar is a host's own variable as written in its file.
type HostVar struct {
	Host HostID
	Name string
	// Text is a scalar's text, and "" for any other value.
	Text string
}

// ScanHostVars visits the variables that the sources and host_vars give to each host directly, in no particular order.
// It parses no values, so scanning a large inventory is cheap. Use Own and Of for the hosts that matter.
func (inv *Inventory) ScanHostVars(playbookDirs []string, visit func(HostVar)) {
	var words []piece
	var vars []Var
	visitVars := func(h HostID, vars []Var) {
		for _, v := range vars {
			visit(HostVar{h, v.Name, ScalarText(v.Value)})
		}
	}
	for h := range HostID(len(inv.hosts)) {
		for i := inv.hosts[h].lastAssignment; i != none; i = inv.assignments[i].previous {
			switch written := inv.assignments[i].vars.(type) {
			case *iniVars:
				words, _ = appendWords(words[:0], piece{
					written.file.Text[written.start:written.end], int(written.start), int(written.end),
				})
				for _, word := range words {
					name, text, _ := strings.Cut(word.text, "=")
					visit(HostVar{h, name, text})
				}
			case yamlVars:
				scanPairs(h, written.mapping, visit)
			default:
				vars = written.appendTo(vars[:0])
				visitVars(h, vars)
			}
		}
	}
	if inv.config.VarsAtStart {
		playbookDirs = nil
	}
	for _, dir := range slices.Concat(inv.sourceVarsFolders(HostVarsDir),
		inv.varsFolders(HostVarsDir, playbookDirs...)) {
		for _, entry := range inv.entriesOf(dir) {
			if h, ok := inv.hostOfEntry(entry); ok {
				for _, layer := range inv.appendFileLayers(nil, dir, inv.hosts[h].name, "", Batch{}) {
					visitVars(h, layer.Vars)
				}
			}
		}
	}
}

// GroupVarsEntries lists the group_vars folders of the sources, and that in playbookDir.
func (inv *Inventory) GroupVarsEntries(playbookDir string) []source.Entry {
	folders := slices.Concat(inv.sourceVarsFolders(GroupVarsDir), inv.varsFolders(GroupVarsDir, playbookDir))
	return slices.Concat(lists.Map(folders, inv.entriesOf)...)
}

// entriesOf lists a folder of variables. One that cannot be listed has nothing to read.
func (inv *Inventory) entriesOf(dir string) []source.Entry {
	if folder, isGenerated := inv.generatedVars[dir]; isGenerated {
		return lists.Map(slices.Sorted(maps.Keys(folder)), func(name string) source.Entry {
			return source.Entry{Name: name}
		})
	}
	entries, _ := inv.tree.List(dir)
	return entries
}

func scanPairs(h HostID, mapping *yamlsrc.Node, visit func(HostVar)) {
	for _, pair := range mapping.Pairs {
		visit(HostVar{h, pair.Key.Text, pair.Value.Text})
	}
}

func (inv *Inventory) hostOfEntry(entry source.Entry) (HostID, bool) {
	if h, ok := inv.hostByName[entry.Name]; ok {
		return h, true
	}
	h, ok := inv.hostByName[strings.TrimSuffix(entry.Name, extension(entry.Name))]
	return h, ok
}

// ScalarText returns text or a whole number as text, and "" for any other value.
func ScalarText(v any) string {
	switch v.(type) {
	case string, int64:
		return keyText(v)
	}
	return ""
}
