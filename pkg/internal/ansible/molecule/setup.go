package molecule

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/syntax/jinja"
	"github.com/invcheck/invcheck/pkg/internal/syntax/yamlsrc"
)

var (
	// ownInventory matches the ways in which code names the folder of Molecule's inventory.
	ownInventory = memo.Regexp(`(?i)molecule_ephemeral_directory[^\n]*inventory|molecule_inventory_(file|directory)` +
		`|inventory_dir\s*\}\}/[\w.-]+\.(ya?ml|ini)\b`)
	// inventoryFile matches a file directly in that folder.
	inventoryFile = memo.Regexp(`(?i)molecule_ephemeral_directory[^/]*/inventory/[\w.-]+\s*$`)
	platformLoop  = memo.Regexp(`^\{\{\s*molecule_yml\.platforms\s*\}\}$`)
	folderLookup  = memo.Regexp(`\{\{\s*(?:lookup\(\s*['"][\w.]*env['"]\s*,\s*['"](\w+)['"]\s*\)|(\w+))\s*\}\}`)
)

// setup is the code of a create or prepare playbook, with what it imports. It may add files to Molecule's inventory.
type setup struct {
	*reader
	// isCreate is set for create, whose roles and unread imports are there to make machines. Those of prepare are
	// usually the project's ordinary code.
	isCreate  bool
	seenFiles map[string]bool
	seenNodes map[*yamlsrc.Node]bool
	// contents are what copy tasks write to the inventory, and vars all the values that each variable is given.
	contents []definition
	vars     map[string][]definition
}

// definition is a value in the code. It is nil for a registered result.
type definition struct {
	node *yamlsrc.Node
	// forEachPlatform is set in a task that loops over the platforms.
	forEachPlatform bool
}

// readSetup adds the groups that the playbook at path writes to the inventory, or gives up if they are unknown.
func (r *reader) readSetup(path string, isCreate bool) {
	if r.Problem != "" {
		return
	}
	s := &setup{
		reader: r, isCreate: isCreate,
		seenFiles: map[string]bool{}, seenNodes: map[*yamlsrc.Node]bool{}, vars: map[string][]definition{},
	}
	s.readFile(path)
	for _, content := range s.contents {
		if !s.addWritten(content) {
			s.mayAdd(content.node.Span().Path())
		}
	}
}

func (s *setup) mayAdd(path string) { s.giveUp("%s may add to the inventory", source.Rel(s.Dir, path)) }

func (s *setup) readFile(path string) {
	file, err := s.tree.Read(path)
	if err != nil || s.seenFiles[s.tree.Real(path)] {
		return
	}
	s.seenFiles[s.tree.Real(path)] = true
	if root, err := yamlsrc.ParseOnce(file); err == nil {
		s.visit(root, path, false)
	} else if ownInventory().MatchString(file.Text) {
		s.mayAdd(path)
	}
}

func (s *setup) visit(n *yamlsrc.Node, path string, forEachPlatform bool) {
	if n == nil || s.seenNodes[n] {
		return
	}
	s.seenNodes[n] = true
	if strings.Contains(strings.ToLower(n.Text), "inventory") && ownInventory().MatchString(n.Text) {
		s.mayAdd(path)
	}
	for _, item := range n.Items {
		s.visit(item, path, false)
	}
	for _, loop := range []*yamlsrc.Node{n.Get("loop"), n.Get("with_items")} {
		forEachPlatform = forEachPlatform || loop.IsString() && platformLoop().MatchString(loop.Text)
	}
	for _, pair := range n.Pairs {
		switch v := pair.Value; jinja.ShortName(pair.Key.Text) {
		case "copy":
			if dest := v.Get("dest"); dest != nil && v.Get("content") != nil && inventoryFile().MatchString(dest.Text) {
				s.contents = append(s.contents, definition{v.Get("content"), forEachPlatform})
				continue
			}
		case "vars", "set_fact":
			for _, variable := range v.Entries() {
				s.vars[variable.Key.Text] = append(s.vars[variable.Key.Text],
					definition{variable.Value, forEachPlatform})
			}
		case "register":
			s.vars[v.Text] = append(s.vars[v.Text], definition{})
		case "import_playbook":
			if !s.readImport(v, path) && s.isCreate {
				s.giveUp("%s imports a playbook that was not read, which may add to the inventory",
					source.Rel(s.Dir, path))
			}
		case "import_tasks", "include_tasks", "include":
			s.readImport(v, path)
		case "roles":
			for _, entry := range v.Elements() {
				s.readRole(entry, path)
			}
		case "import_role", "include_role":
			s.readRole(v, path)
		}
		s.visit(pair.Value, path, forEachPlatform)
	}
}

// readImport reads the file that an import in the file at from names, and reports whether it exists.
func (s *setup) readImport(n *yamlsrc.Node, from string) bool {
	if n.IsMap() {
		n = n.Get("file")
	}
	if !n.IsString() {
		return false
	}
	name := folderLookup().ReplaceAllStringFunc(n.Text, func(written string) string {
		match := folderLookup().FindStringSubmatch(written)
		if match[2] == "playbook_dir" {
			return filepath.Dir(from)
		} else if value, ok := s.env[strings.ToUpper(match[1]+match[2])]; ok {
			return value
		}
		return written
	})
	path := source.Abs(filepath.Dir(from), name)
	s.readFile(path)
	return s.tree.IsFile(path)
}

func (s *setup) readRole(entry *yamlsrc.Node, from string) {
	names := []*yamlsrc.Node{entry.Get("role"), entry.Get("name"), entry}
	i := slices.IndexFunc(names, (*yamlsrc.Node).IsString)
	if i < 0 || !s.isCreate {
		return
	}
	beside := filepath.Dir(from)
	for _, dir := range slices.Concat([]string{filepath.Join(beside, "roles"), beside}, s.RolesPath) {
		s.readFile(filepath.Join(source.Abs(dir, names[i].Text), "tasks", "main.yml"))
	}
}
