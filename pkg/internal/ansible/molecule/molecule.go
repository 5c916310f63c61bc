// Package molecule reads a Molecule scenario as an inventory and the playbooks that are run on it.
package molecule

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/cmdline"
	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/syntax/jinja"
	"github.com/invcheck/invcheck/pkg/internal/syntax/yamlsrc"
)

// FileName is the name of a scenario's settings.
const FileName = "molecule.yml"

// Scenario is what Molecule makes of one molecule.yml.
type Scenario struct {
	// Dir holds the scenario, and Ansible starts there. Project is the role or collection under test.
	Dir, Project string
	// Inventory is what Molecule writes. If there is a Problem, it is the part that is known.
	Inventory *inventory.Generated
	// Playbooks are those of its steps that exist.
	Playbooks []string
	// Args are the further arguments that it gives to ansible-playbook. Their inventories are part of Inventory.
	Args cmdline.Args
	// RolesPath and CollectionsPath are the folders that it has Ansible search.
	RolesPath, CollectionsPath []string
	// Problem says why the hosts and groups cannot be worked out, or is "".
	Problem string
}

const (
	scenariosFolder = "molecule"
	// extensionsFolder is where a collection keeps its molecule folder.
	extensionsFolder = "extensions"
)

// projectOf returns the folder that holds molecule/NAME/molecule.yml, where NAME may have several parts, or "".
func projectOf(path string) string {
	if filepath.Base(path) != FileName {
		return ""
	}
	for dir := filepath.Dir(filepath.Dir(path)); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if filepath.Base(dir) == scenariosFolder {
			return filepath.Dir(dir)
		}
	}
	return ""
}

// IsInScenario reports whether a file of the project at root is in a folder of scenarios.
func IsInScenario(root, path string) bool {
	return slices.Contains(strings.Split(source.Rel(root, path), "/"), scenariosFolder)
}

// reader reads one scenario.
type reader struct {
	*Scenario
	tree *source.Tree
	// env holds the variables that are known for interpolation.
	env map[string]string
	// layers are the base settings, if there are any, and then the scenario's own.
	layers    []*yamlsrc.Node
	platforms []inventory.Written
}

// Read reads the scenario at path, with the base settings of the repository at root.
func Read(tree *source.Tree, root, path string) *Scenario {
	s := &Scenario{Dir: filepath.Dir(path), Project: projectOf(path), Inventory: &inventory.Generated{File: path}}
	if above := filepath.Dir(s.Project); filepath.Base(s.Project) == extensionsFolder && source.Within(root, above) {
		s.Project = above
	}
	r := &reader{Scenario: s, tree: tree}
	r.readEnvironment()
	if base := r.baseSettings(root); base != "" {
		r.layers = append(r.layers, r.load(base, r.parseSettings))
	}
	r.layers = append(r.layers, r.load(path, r.parseSettings))
	r.readPlatforms()
	r.readInventory()
	r.readArgs()
	r.readAnsibleSettings()
	r.readPlaybooks()
	if g := r.Inventory; len(g.Members)+len(g.Groups)+len(g.Linked) == 0 {
		r.giveUp("it has no platforms and no inventory")
	}
	return s
}

// giveUp records the first reason why the scenario cannot be worked out.
func (r *reader) giveUp(format string, args ...any) {
	if r.Problem == "" {
		r.Problem = fmt.Sprintf(format, args...)
	}
}

func (r *reader) baseSettings(root string) string {
	paths := []string{
		filepath.Join(root, ".config", "molecule", "config.yml"),
		filepath.Join(r.Project, ".config", "molecule", "config.yml"),
		filepath.Join(r.Project, extensionsFolder, "molecule", "config.yml"),
	}
	if i := slices.IndexFunc(paths, r.tree.IsFile); i >= 0 {
		return paths[i]
	}
	return ""
}

func (r *reader) load(path string, parse func(*source.File) (*yamlsrc.Node, error)) *yamlsrc.Node {
	var root *yamlsrc.Node
	file, err := r.tree.Read(path)
	if err == nil {
		root, err = parse(file)
	}
	if fault, ok := errors.AsType[*yamlsrc.Error](err); ok {
		r.giveUp("%s does not load: %v", fault.Span.Place(r.Dir), err)
	} else if err != nil {
		r.giveUp("%s cannot be read: %v", source.Rel(r.Dir, path), err)
	}
	return root
}

// all returns what each layer has under any of the dotted keys, lowest precedence first.
func (r *reader) all(keys ...string) []*yamlsrc.Node {
	var nodes []*yamlsrc.Node
	for _, layer := range r.layers {
		for _, key := range keys {
			node := layer
			for name := range strings.SplitSeq(key, ".") {
				node = node.Get(name)
			}
			if !node.IsNull() {
				nodes = append(nodes, node)
			}
		}
	}
	return nodes
}

// get returns the last node that all returns, or nil.
func (r *reader) get(keys ...string) *yamlsrc.Node {
	if nodes := r.all(keys...); len(nodes) > 0 {
		return nodes[len(nodes)-1]
	}
	return nil
}

// name returns the name of a host or a group. If it is unknown, so is the scenario.
func (r *reader) name(n *yamlsrc.Node) (inventory.Written, bool) {
	if n.Text == "" || jinja.IsTemplated(n.Text) {
		r.giveUp("the name on line %d is not known until Molecule runs", n.Span().From().Line)
		return inventory.Written{}, false
	}
	return inventory.Written{Name: n.Text, Span: n.Span()}, true
}

// path returns the file that text names from the scenario's folder, or "" if that is unknown.
func (r *reader) path(text string) string {
	if text == "" || text[0] == '~' || jinja.IsTemplated(text) {
		return ""
	}
	return source.Abs(r.Dir, text)
}
