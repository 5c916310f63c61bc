package discover

import (
	"cmp"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/workspace/convention"
)

type textFile struct {
	path string
	kind textKind
	// file is set once it is read, unless readText skips it.
	file *source.File
}

type textKind uint8

const (
	otherText textKind = iota
	codeText
	inventoryText
	proseText
	// roleProse is the documentation of a role, whose example inventory says nothing about the project's own.
	roleProse
	// dataText is YAML or JSON that is not interpreted.
	dataText
)

// textFiles lists the repository's files, except installed and generated ones.
func (w *Workspace) textFiles() (files []textFile) {
	kinds := map[string]textKind{}
	for _, path := range w.layout().playbooks {
		kinds[path] = codeText
	}
	for _, p := range w.Projects {
		for _, file := range p.Files {
			kinds[w.Tree.Real(file.Path)] = codeText
		}
		for _, inv := range p.AllInventories() {
			if inv.Snapshot != nil {
				kinds[w.Tree.Real(inv.Snapshot.Path)] = inventoryText
			}
			for _, path := range inv.Files {
				isThisFile := func(u *inventory.Unread) bool { return u.Path == path }
				if !inv.Template && !slices.ContainsFunc(inv.Unread, isThisFile) {
					kinds[w.Tree.Real(path)] = inventoryText
				}
			}
		}
	}
	var walk func(dir string, inherited textKind)
	walk = func(dir string, inherited textKind) {
		entries, _ := w.Tree.List(dir)
		for _, entry := range entries {
			switch path := source.Join(dir, entry.Name); {
			case entry.Link || w.ctx.Err() != nil || convention.IsRecord(entry.Name):
			case entry.Kind == source.Folder:
				if owner, _ := w.Foreign(path); w.isForeign(path, entry) && convention.MayBeCacheFolder(entry.Name) ||
					!slices.Contains([]ForeignReason{0, InSubmodule, InRepository}, owner.Reason) {
					continue
				}
				// Files in a role or a variables folder are used by tasks, and define no inventory names.
				if w.isRole(path) || convention.MeantVarsFolder(entry.Name) != "" ||
					convention.IsPayloadFolder(entry.Name) {
					walk(path, codeText)
				} else {
					walk(path, inherited)
				}
			case inventory.HasBinaryExtension(path):
			case convention.IsProse(entry.Name) && inherited == codeText:
				files = append(files, textFile{path: path, kind: roleProse})
			case convention.IsProse(entry.Name) || entry.Name == "galaxy.yml":
				files = append(files, textFile{path: path, kind: proseText})
			case convention.HasYAMLExtension(path):
				files = append(files, textFile{path: path, kind: cmp.Or(kinds[path], inherited, dataText)})
			default:
				files = append(files, textFile{path: path, kind: cmp.Or(kinds[path], inherited)})
			}
		}
	}
	walk(w.Tree.Real(w.Top()), otherText)
	return files
}

// maxTextSize is the size above which a file is assumed to be generated data.
const maxTextSize = 1 << 20

// readText returns nil for a file that is unreadable, binary or very large.
func (w *Workspace) readText(path string) *source.File {
	if size, err := w.Tree.Size(path); err != nil || size > maxTextSize {
		return nil
	}
	file, err := w.Tree.Read(path)
	if err != nil || strings.IndexByte(file.Text, 0) >= 0 {
		return nil
	}
	return file
}
