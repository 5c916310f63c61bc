package server

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
	"github.com/invcheck/invcheck/pkg/internal/eval/reads"
	"github.com/invcheck/invcheck/pkg/internal/eval/secret"
	"github.com/invcheck/invcheck/pkg/internal/lint/report"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

var (
	// hostLineBefore is a host's line in INI, up to where another variable may start.
	hostLineBefore = memo.Regexp(`^\s*[^\s#;\[=]+(?:\s+\w+=(?:"[^"]*"|'[^']*'|[^\s"'#])*)*\s+$`)
	keyAfter       = memo.Regexp(`^\s*(?:[:=]|$)`)
)

// variableSlot is a place that takes the name of a variable which is being set.
type variableSlot struct {
	name  source.Span
	typed string
	// separator follows the name. It is "" if the line has one already.
	separator string
}

// variableSlotAt finds a key in group_vars, in host_vars or in an inventory.
func variableSlotAt(file *source.File, offset int) (variableSlot, bool) {
	number := file.Position(offset).Line
	line := file.Line(number)
	offset = max(min(offset, line.End), line.Start)
	typed := wordBefore().FindString(file.Text[line.Start:offset])
	s := variableSlot{typed: typed}
	s.name = file.Span(offset-len(typed), offset+len(wordAfter().FindString(file.Text[offset:line.End])))
	c := cursor{
		file: file, line: number,
		before: strings.TrimPrefix(file.Text[line.Start:s.name.Start], source.BOM),
		after:  file.Text[s.name.End:line.End],
	}
	isLineStart := strings.TrimSpace(c.before) == "" && keyAfter().MatchString(c.after)
	header := c.lineAbove(iniHeader())
	var ok bool
	switch {
	case isVarsFile(file.Path):
		ok, s.separator = isLineStart && c.before == "", ": "
	case isYAML(file.Path) || header == "" && c.lineAbove(yamlKey()) != "":
		ok, s.separator = isLineStart && !startsAsList(file) && isInventoryVariable(c.keys()), ": "
	case slices.Contains(ansibleFiles, filepath.Base(file.Path)) || filepath.Ext(file.Path) == ".toml":
	case strings.HasSuffix(header, ":vars]"):
		ok, s.separator = isLineStart, "="
	case !strings.Contains(header, ":"):
		ok, s.separator = hostLineBefore().MatchString(c.before), "="
	}
	if strings.HasPrefix(strings.TrimSpace(c.after), strings.TrimSpace(s.separator)) {
		s.separator = ""
	}
	return s, ok
}

func isVarsFile(path string) bool {
	folders := strings.Split(filepath.ToSlash(filepath.Dir(path)), "/")
	return slices.Contains(folders, inventory.GroupVarsDir) || slices.Contains(folders, inventory.HostVarsDir)
}

// isInventoryVariable reports whether the keys around a place in a YAML inventory, innermost first,
// lead to the variables of a group or a host.
func isInventoryVariable(keys []string) bool {
	switch {
	case len(keys) >= 2 && keys[0] == "vars":
		keys = keys[1:]
	case len(keys) >= 3 && keys[1] == "hosts":
		keys = keys[2:]
	default:
		return false
	}
	for len(keys) >= 3 && keys[1] == "children" {
		keys = keys[2:]
	}
	return len(keys) == 1
}

// completeVariable offers the variables that the playbooks read and that an inventory may set.
func (a *analysis) completeVariable(s variableSlot) *completionList {
	details := map[string]string{}
	for _, p := range a.projectsOf(s.name.Path()) {
		isInventory := func(inv *project.Inventory) bool { return inv.Holds(a.tree, s.name.Path()) }
		if isVarsFile(s.name.Path()) || slices.ContainsFunc(p.Inventories, isInventory) {
			maps.Copy(details, a.settable.Get(p.Project, func() map[string]string {
				return settableVariables(p.Project)
			}))
		}
	}
	list := &completionList{Items: []completionItem{}, IsIncomplete: len(details) > maxCompletions}
	replaced := textRange{positionOf(s.name.File, s.name.Start), positionOf(s.name.File, s.name.End)}
	for _, name := range slices.Sorted(maps.Keys(details)) {
		if len(list.Items) < maxCompletions && (!list.IsIncomplete || strings.Contains(name, s.typed)) {
			list.Items = append(list.Items, completionItem{
				Label: name, Kind: kindVariable, Detail: details[name], SortText: name,
				TextEdit: textEdit{replaced, name + s.separator},
			})
		}
	}
	return list
}

// settableVariables returns the variables to offer, each with its default. It leaves out Ansible's own variables,
// and those that only the code gives a value, such as a registered result or the item of a loop.
func settableVariables(p *project.Project) map[string]string {
	index, isSet, isUnused := reads.Of(p), map[string]bool{}, map[*source.File]bool{}
	for _, inv := range p.Inventories {
		for _, s := range index.Settings(inv) {
			isSet[s.Name] = true
		}
	}
	for _, file := range p.Unused {
		isUnused[file.Source] = true
	}
	definitions := flow.DefaultsOf(index.Roles())
	masker, defaults := secret.New(definitions), map[string]flow.Definition{}
	for _, d := range slices.Backward(definitions) {
		defaults[d.Name] = d
	}
	details := map[string]string{}
	for _, name := range index.Names() {
		d, hasDefault := defaults[name]
		isInUse := slices.ContainsFunc(index.Places(name), func(read reads.Read) bool {
			return !isUnused[read.Span.File]
		})
		switch {
		case !isInUse || !identifierForm().MatchString(name):
		case hasDefault:
			details[name] = report.Safe(fmt.Sprintf("default %s (role %s)", shortened(masker.Written(d).String()),
				filepath.Base(d.Owner)))
		case playbook.IsBuiltIn(name) || name == "item":
		case isSet[name] || !p.Index.Defines(name):
			details[name] = "no default"
		}
	}
	return details
}
