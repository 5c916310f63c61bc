package discover

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/workspace/convention"
	"github.com/invcheck/invcheck/pkg/internal/workspace/settings"
)

// startLength is how many bytes of a file are enough to get past its opening comments.
const startLength = 4096

// isSource tells whether a file is an inventory, by its content, or by its name and place where content cannot tell.
func (w *Workspace) isSource(l *layout, c candidate) bool {
	name := strings.ToLower(filepath.Base(c.path))
	isNamed := inventory.IsNamedLikeInventory(name)
	if w.IsCompanion(c.path) && !convention.HasSourceExtension(name) && c.shape != inventory.Template && !convention.IsSampleName(name) ||
		convention.IsBackup(name) || w.isSnapshot(c.path) {
		return false
	}
	inPlace := w.isDedicated(l, filepath.Dir(c.path))
	switch c.shape {
	case inventory.Static, inventory.Template, inventory.Plugin, inventory.Absent:
		return true
	case inventory.Script, inventory.UnknownPlugin:
		return inPlace || isNamed
	}
	hasPlainName := isNamed && convention.HasSourceExtension(name)
	besidePlaybook := l.playbookDirs[filepath.Dir(c.path)]
	switch c.shape {
	case inventory.HostList:
		inLikelyPlace := inPlace || besidePlaybook || filepath.Dir(c.path) == w.Root
		return isNamed && inLikelyPlace || inPlace && filepath.Ext(name) == ".ini"
	case inventory.Encrypted:
		return hasPlainName
	}
	if inPlace && w.isScript(c.path) {
		return true
	}
	if hasPlainName {
		return (inPlace || besidePlaybook) && !w.isPlainlyOther(c.path)
	}
	return inPlace && convention.HasSourceExtension(name) && w.startsAsInventory(c.path)
}

var (
	ignoredLines    = memo.Regexp(`(?m)^\s*(?:(?:[#;]|---).*\s*)*|\r`)
	iniStart        = memo.Regexp(`^\[[\w.:-]+\]\n[\w.\[\]:-]+(\n|[ \t]+[^=: \t])`)
	iniSetting      = memo.Regexp(`(?m)^[\w.-]+[ \t]+=`)
	commentedHeader = memo.Regexp(`(?m)^[#;\s]*\[`)
	yamlStart       = memo.Regexp(`^[\w.-]+:\n(hosts?|children):`)
)

// startsAsInventory tells a broken inventory of any name from the files beside one, such as a script's settings.
func (w *Workspace) startsAsInventory(path string) bool {
	file, err := w.Tree.Read(path)
	if err != nil {
		return false
	}
	start := ignoredLines().ReplaceAllString(file.Text[:min(len(file.Text), startLength)], "")
	if !yamlStart().MatchString(start) {
		return iniStart().MatchString(start) && !iniSetting().MatchString(start)
	}
	// Variables can start so too, so the file must lie where inventories go by the name of their environment.
	dir := filepath.Dir(path)
	entries, _ := w.Tree.List(dir)
	return convention.IsInventoryFolder(filepath.Base(dir)) &&
		!slices.ContainsFunc(entries, func(entry source.Entry) bool { return inventory.IsNamedLikeInventory(entry.Name) })
}

func (w *Workspace) isScript(path string) bool {
	if !w.Tree.IsExecutable(path) {
		return false
	}
	file, err := w.Tree.Read(path)
	return err == nil && strings.HasPrefix(file.Text, "#!")
}

// isInventoryLink reports whether a link that leads nowhere is named or placed like an inventory, and may work where
// Ansible runs.
func (w *Workspace) isInventoryLink(path string) bool {
	name, dir := filepath.Base(path), filepath.Dir(path)
	isPlaced := inventory.IsNamedLikeInventory(name) || convention.IsInventoryFolder(name) || homeOf(w.Root, dir) != dir
	return isPlaced && convention.HasSourceExtension(name) && convention.MeantVarsFolder(name) == "" && w.MayAppear(path)
}

// IsCompanion reports whether a file lies beside a YAML or INI file of the same stem, as a backup or a source does.
func (w *Workspace) IsCompanion(path string) bool {
	dir, name := filepath.Dir(path), filepath.Base(path)
	stem := strings.TrimSuffix(name, filepath.Ext(name))
	return slices.ContainsFunc([]string{"", ".yml", ".yaml", ".json", ".ini"}, func(extension string) bool {
		return stem+extension != name && w.Tree.In(dir, stem+extension).Kind == source.Regular &&
			(extension != "" || convention.HasSourceExtension(stem) && filepath.Ext(stem) != "")
	})
}

// isPlainlyOther tells whether a file that is named like an inventory, and does not look like one, is something else and not just broken.
func (w *Workspace) isPlainlyOther(path string) bool {
	file, err := w.Tree.Read(path)
	if err != nil {
		return false
	}
	text := strings.TrimPrefix(file.Text, source.BOM)
	if convention.HasForeignMark(text) {
		return true
	}
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if isComment := line == "" || line == "---" || line[0] == '#' || line[0] == ';'; !isComment {
			return false
		}
	}
	return !commentedHeader().MatchString(text)
}

func (w *Workspace) isSnapshot(path string) bool {
	return w.Request.Snapshot != nil && w.Request.Snapshot.Path == path ||
		slices.ContainsFunc(w.Settings.Snapshots, func(s settings.Snapshot) bool { return s.File.Path == path })
}
