package project

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/inventory"
	"github.com/invcheck/invcheck/pkg/internal/source"
)

// startLength is how many bytes of a file are enough to get past its opening comments.
const startLength = 4096

var (
	inventoryFolders = strings.Fields("inventory inventories hosts")
	sampleWords      = strings.Fields("sample example dist default template")
	backupEndings    = strings.Fields("~ .bak .orig .old .retry .swp .rej")
	sourceExtensions = []string{"", ".ini", ".yml", ".yaml", ".json", ".toml"}
)

// formInventories groups files into inventories: those that settings and ansible.cfg name, then the rest by folder.
func (w *Workspace) formInventories(l *layout, candidates []candidate) []*Inventory {
	found := w.listedInventories()
	if len(w.Settings.Inventories) > 0 {
		return found
	}
	for _, dir := range append([]string{w.Root}, l.configDirs...) {
		found = addNew(found, w.configuredInventory(l, dir))
	}
	isTaken := func(path string) bool {
		return slices.ContainsFunc(found, func(inv *Inventory) bool { return inv.holds(w.Tree, path) })
	}
	var dirs []string
	byDir := map[string][]candidate{}
	for _, c := range candidates {
		if dir := filepath.Dir(c.path); w.isSource(l, c) && !isTaken(c.path) {
			if byDir[dir] == nil {
				dirs = append(dirs, dir)
			}
			byDir[dir] = append(byDir[dir], c)
		}
	}
	for _, dir := range dirs {
		for _, inv := range w.inventoriesIn(l, dir, byDir[dir]) {
			inv.Guessed, found = true, append(found, inv)
		}
	}
	return found
}

func (w *Workspace) listedInventories() []*Inventory {
	var listed []*Inventory
	for _, entry := range w.Settings.Inventories {
		listed = addNew(listed, w.listedInventory(entry.Sources, "listed in the settings"))
	}
	for _, run := range w.Settings.Runs {
		listed = addNew(listed, w.listedInventory(run.Inventory.Sources, "part of a run in the settings"))
	}
	return listed
}

// listedInventory is read under the same Ansible settings as if discovery had found it.
func (w *Workspace) listedInventory(sources []string, origin string) *Inventory {
	dir := w.Root
	if last := sources[len(sources)-1]; source.Within(w.Root, last) {
		dir = w.startDir(last)
	}
	inv := w.newInventory(sources, dir, origin)
	if slices.Equal(w.config(dir).Inventory, sources) {
		inv.home, inv.Configured = dir, true
	}
	return inv
}

func addNew(list []*Inventory, inv *Inventory) []*Inventory {
	if inv == nil || withSources(list, inv.Sources) != nil {
		return list
	}
	return append(list, inv)
}

func withSources(list []*Inventory, sources []string) *Inventory {
	if i := slices.IndexFunc(list, func(inv *Inventory) bool { return slices.Equal(inv.Sources, sources) }); i >= 0 {
		return list[i]
	}
	return nil
}

func (w *Workspace) configuredInventory(l *layout, dir string) *Inventory {
	var sources []string
	for _, path := range w.config(dir).Inventory {
		if w.Tree.Entry(path).Kind == source.Missing {
			l.absent = append(l.absent, path)
		} else {
			sources = append(sources, path)
		}
	}
	if sources == nil {
		return nil
	}
	inv := w.newInventory(sources, dir, "named by Ansible's settings")
	inv.home, inv.Configured = dir, true
	return inv
}

// isSource tells whether a file is an inventory, by its content, or by its name and place where content cannot tell.
func (w *Workspace) isSource(l *layout, c candidate) bool {
	name := strings.ToLower(filepath.Base(c.path))
	isNamed := isInventoryName(name)
	if slices.ContainsFunc(backupEndings, func(ending string) bool { return strings.HasSuffix(name, ending) }) {
		return false
	}
	inPlace := w.isDedicated(l, filepath.Dir(c.path))
	switch c.shape {
	case inventory.Static, inventory.Template, inventory.Plugin:
		return true
	case inventory.Script:
		return inPlace || isNamed
	}
	hasPlainName := isNamed && slices.Contains(sourceExtensions, filepath.Ext(name))
	besidePlaybook := l.playbookDirs[filepath.Dir(c.path)]
	switch c.shape {
	case inventory.HostList:
		return isNamed && (inPlace || besidePlaybook || filepath.Dir(c.path) == w.Root) || inPlace && filepath.Ext(name) == ".ini"
	case inventory.Encrypted:
		return hasPlainName
	}
	if inPlace && w.isScript(c.path) {
		return true
	}
	if hasPlainName {
		return (inPlace || besidePlaybook) && !w.isPlainlyOther(c.path)
	}
	return inPlace && slices.Contains(sourceExtensions, filepath.Ext(name)) && w.startsAsInventory(c.path)
}

var (
	ignoredLines    = regexp.MustCompile(`(?m)^\s*(?:(?:[#;]|---).*\s*)*|\r`)
	iniStart        = regexp.MustCompile(`^\[[\w.:-]+\]\n[\w.\[\]:-]+(\n|[ \t]+[^=: \t])`)
	iniSetting      = regexp.MustCompile(`(?m)^[\w.-]+[ \t]+=`)
	commentedHeader = regexp.MustCompile(`(?m)^[#;\s]*\[`)
	yamlStart       = regexp.MustCompile(`^[\w.-]+:\n(hosts?|children):`)
)

// startsAsInventory tells a broken inventory of any name from the files beside one, such as a script's settings.
func (w *Workspace) startsAsInventory(path string) bool {
	file, err := w.Tree.Read(path)
	if err != nil {
		return false
	}
	start := ignoredLines.ReplaceAllString(file.Text[:min(len(file.Text), startLength)], "")
	if !yamlStart.MatchString(start) {
		return iniStart.MatchString(start) && !iniSetting.MatchString(start)
	}
	// Variables can start so too, so the file must lie where inventories go by the name of their environment.
	dir := filepath.Dir(path)
	entries, _ := w.Tree.List(dir)
	return slices.Contains(inventoryFolders, filepath.Base(dir)) &&
		!slices.ContainsFunc(entries, func(entry source.Entry) bool { return isInventoryName(entry.Name) })
}

func isInventoryName(name string) bool {
	return strings.HasPrefix(name, "hosts") || strings.HasPrefix(name, "inventory")
}

func (w *Workspace) isScript(path string) bool {
	if w.Tree.Mode(path)&0o111 == 0 || !slices.Contains(inventoryFolders, filepath.Base(filepath.Dir(path))) && !slices.Contains(w.Given, filepath.Dir(path)) {
		return false
	}
	file, err := w.Tree.Read(path)
	return err == nil && strings.HasPrefix(file.Text, "#!")
}

// isPlainlyOther tells whether a file that is named like an inventory, and does not look like one, is something else and not just broken.
func (w *Workspace) isPlainlyOther(path string) bool {
	file, err := w.Tree.Read(path)
	if err != nil {
		return false
	}
	text := "\n" + strings.TrimPrefix(file.Text, source.BOM)
	for _, mark := range []string{"\n#!", "\napiVersion:", "\n127.0.0.1 ", "\n127.0.0.1\t", "\n- name:"} {
		if strings.Contains(text, mark) {
			return true
		}
	}
	hasContent := false
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		hasContent = hasContent || line != "" && line[0] != '#' && line[0] != ';' && line != "---"
	}
	return !hasContent && !commentedHeader.MatchString(text)
}

// isDedicated tells whether dir is a place for inventories: named as one, or given as a path, and not a project's own folder.
func (w *Workspace) isDedicated(l *layout, dir string) bool {
	if homeOf(w.Root, dir) != dir {
		return true
	}
	return slices.ContainsFunc(w.Given[:len(w.Paths)], func(given string) bool {
		return source.Within(given, dir) && !slices.ContainsFunc(l.playbooks, func(path string) bool { return source.Within(given, path) })
	})
}

// homeOf returns the folder that owns the inventories in dir: the one above the outermost folder named for inventories.
func homeOf(root, dir string) string {
	home := dir
	for at := dir; at != root && at != filepath.Dir(at); at = filepath.Dir(at) {
		if slices.Contains(inventoryFolders, filepath.Base(at)) {
			home = filepath.Dir(at)
		}
	}
	return home
}

// inventoriesIn forms one inventory of the files in a dedicated folder. Elsewhere each file is an inventory of its own.
func (w *Workspace) inventoriesIn(l *layout, dir string, files []candidate) []*Inventory {
	var found []*Inventory
	var together []string
	dedicated := w.isDedicated(l, dir)
	for _, c := range files {
		isApart := c.shape == inventory.Template || len(files) > 1 && isSampleName(filepath.Base(c.path))
		if dedicated && !isApart {
			together = append(together, c.path)
			continue
		}
		if !dedicated && (c.shape == inventory.Script || c.shape == inventory.Plugin) && len(files) > 1 {
			l.pass(c.path, "a dynamic inventory that nothing names")
			continue
		}
		inv := w.newInventory([]string{c.path}, w.startDir(dir), "found by its content")
		inv.Template = c.shape == inventory.Template
		found = append(found, inv)
	}
	if together != nil {
		inv := w.newInventory(together, w.startDir(dir), "found in its folder")
		inv.Name = dir
		found = append(found, inv)
	}
	return found
}

func isSampleName(name string) bool {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return strings.ContainsRune(".-_", r) })
	return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(sampleWords, word) })
}
