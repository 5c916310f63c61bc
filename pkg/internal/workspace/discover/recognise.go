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

// isSource reports whether a file is an inventory. It goes by content, and by name and location if the content is
// ambiguous.
func (w *Workspace) isSource(l *layout, c candidate) bool {
	name := strings.ToLower(filepath.Base(c.path))
	isNamed := inventory.IsNamedLikeInventory(name)
	isCopy := !convention.HasSourceExtension(name) && c.shape != inventory.Template &&
		!convention.IsSampleName(name) && w.IsCompanion(c.path)
	if isCopy || convention.IsBackup(name) || w.isSnapshot(c.path) {
		return false
	}
	inPlace := w.isInventoryDir(l, filepath.Dir(c.path))
	switch c.shape {
	case inventory.Static:
		return inPlace || !w.isListing(c.path)
	case inventory.Template, inventory.Plugin, inventory.Absent:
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
		return (inPlace || besidePlaybook) && !w.isOtherKindOfFile(c.path)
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

// startsAsInventory reports whether a file begins like an inventory. This separates a broken inventory from other files
// in its folder, such as a script's settings.
func (w *Workspace) startsAsInventory(path string) bool {
	file, err := w.Tree.Read(path)
	if err != nil {
		return false
	}
	start := ignoredLines().ReplaceAllString(file.Text[:min(len(file.Text), startLength)], "")
	if !yamlStart().MatchString(start) {
		return iniStart().MatchString(start) && !iniSetting().MatchString(start)
	}
	// A variables file can start the same way, so require a folder where inventories are named after their
	// environments.
	dir := filepath.Dir(path)
	entries, _ := w.Tree.List(dir)
	return convention.IsInventoryFolder(filepath.Base(dir)) &&
		!slices.ContainsFunc(entries, func(entry source.Entry) bool {
			return inventory.IsNamedLikeInventory(entry.Name)
		})
}

func (w *Workspace) isScript(path string) bool {
	if !w.Tree.IsExecutable(path) {
		return false
	}
	file, err := w.Tree.Read(path)
	return err == nil && strings.HasPrefix(file.Text, "#!")
}

// isInventoryLink reports whether a dangling link is named or placed like an inventory, and may work where Ansible
// runs.
func (w *Workspace) isInventoryLink(path string) bool {
	name, dir := filepath.Base(path), filepath.Dir(path)
	isPlaced := inventory.IsNamedLikeInventory(name) || convention.IsInventoryFolder(name) ||
		homeOf(w.Root, dir) != dir || convention.HoldsEnvironments(filepath.Base(dir))
	return isPlaced && convention.HasSourceExtension(name) && convention.MeantVarsFolder(name) == "" &&
		w.MayAppear(path)
}

// IsCompanion reports whether a file has the same stem as a YAML or INI file next to it, as a backup or a template
// does.
func (w *Workspace) IsCompanion(path string) bool {
	dir, name := filepath.Dir(path), filepath.Base(path)
	stem := strings.TrimSuffix(name, filepath.Ext(name))
	return slices.ContainsFunc([]string{"", ".yml", ".yaml", ".json", ".ini"}, func(extension string) bool {
		return stem+extension != name && w.Tree.In(dir, stem+extension).Kind == source.Regular &&
			(extension != "" || convention.HasSourceExtension(stem) && filepath.Ext(stem) != "")
	})
}

// isOtherKindOfFile reports whether a file that is named like an inventory is clearly another kind of file, and not a
// broken inventory.
func (w *Workspace) isOtherKindOfFile(path string) bool {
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

// isListing reports whether a file is the output of invcheck snapshot or of ansible-inventory --list. Ansible cannot
// read that, so outside an inventory folder it was saved for something else.
func (w *Workspace) isListing(path string) bool {
	if filepath.Ext(path) != ".json" {
		return false
	}
	file, err := w.Tree.Read(path)
	return err == nil && strings.Contains(file.Text, `"_meta"`) && strings.Contains(file.Text, `"hostvars"`)
}
