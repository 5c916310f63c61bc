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
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/syntax/yamlsrc"
)

// FileName is the name of a scenario's settings.
const FileName = "molecule.yml"

// Scenario is what Molecule makes of one molecule.yml.
type Scenario struct {
	// Dir holds the scenario, and Ansible is started there. Project is the role or collection under test.
	Dir, Project string
	// Inventory is what Molecule writes. Where there is a Problem, it is the part that can be told.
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

// projectOf returns the folder that holds molecule/NAME/molecule.yml, where NAME may have several parts, or "".
func projectOf(path string) string {
	if filepath.Base(path) != FileName {
		return ""
	}
	for dir := filepath.Dir(filepath.Dir(path)); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if filepath.Base(dir) == "molecule" {
			return filepath.Dir(dir)
		}
	}
	return ""
}

// reader works out one scenario.
type reader struct {
	*Scenario
	tree *source.Tree
	// layers are the base settings, if there are any, and then the scenario's own.
	layers []*yamlsrc.Node
}

// Read works out the scenario at path, with the base settings of the project at root.
func Read(tree *source.Tree, root, path string) *Scenario {
	r := &reader{tree: tree, Scenario: &Scenario{Dir: filepath.Dir(path), Project: projectOf(path), Inventory: &inventory.Generated{File: path}}}
	if base := r.baseSettings(root); base != "" {
		r.load(base)
	}
	r.load(path)
	r.readPlatforms()
	r.readInventory()
	r.readArgs()
	r.readPlaybooks()
	r.readSearchPaths()
	if g := r.Inventory; len(g.Members)+len(g.Groups)+len(g.Linked) == 0 {
		r.giveUp("it has no platforms and no inventory")
	}
	return r.Scenario
}

func (r *reader) giveUp(format string, args ...any) {
	if r.Problem == "" {
		r.Problem = fmt.Sprintf(format, args...)
	}
}

func (r *reader) baseSettings(root string) string {
	paths := []string{filepath.Join(root, ".config", "molecule", "config.yml"), filepath.Join(r.Project, ".config", "molecule", "config.yml")}
	if filepath.Base(r.Project) == "extensions" {
		paths = append(paths, filepath.Join(r.Project, "molecule", "config.yml"))
	}
	if i := slices.IndexFunc(paths, r.tree.IsFile); i >= 0 {
		return paths[i]
	}
	return ""
}

func (r *reader) load(path string) {
	var settings *yamlsrc.Node
	file, err := r.tree.Read(path)
	if err == nil {
		settings, err = yamlsrc.ParseOnce(file)
	}
	if fault, ok := errors.AsType[*yamlsrc.Error](err); ok {
		r.giveUp("%s does not load: %v", fault.Span.Place(r.Dir), err)
	} else if err != nil {
		r.giveUp("%s cannot be read: %v", source.Rel(r.Dir, path), err)
	}
	r.layers = append(r.layers, settings)
}

// all returns what each layer has under any of some dotted keys, weakest first.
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

// get returns the strongest of all, or nil.
func (r *reader) get(keys ...string) *yamlsrc.Node {
	if nodes := r.all(keys...); len(nodes) > 0 {
		return nodes[len(nodes)-1]
	}
	return nil
}

var (
	variable    = memo.Regexp(`\$\$|\$\w+|\$\{\w+(:?-[^}]*)?\}`)
	onlyDefault = memo.Regexp(`^\$\{\w+:?-([^}$]+)\}$`)
)

// interpolate fills in environment variables as Molecule does where nobody has set them.
// One that has no default and is not Molecule's own gives cmdline.Unknown.
func (r *reader) interpolate(text string) string {
	return variable().ReplaceAllStringFunc(text, func(written string) string {
		name, fallback, hasDefault := strings.Cut(strings.Trim(written, "${}"), "-")
		switch name = strings.TrimSuffix(name, ":"); {
		case written == "$$":
			return "$"
		case name == "MOLECULE_PROJECT_DIRECTORY":
			return r.Project
		case name == "MOLECULE_SCENARIO_DIRECTORY":
			return r.Dir
		case name == "MOLECULE_SCENARIO_NAME":
			return filepath.Base(r.Dir)
		case hasDefault && !strings.Contains(fallback, "$"):
			return fallback
		}
		return cmdline.Unknown
	})
}

// name returns a host's or a group's name. One that cannot be told is a problem of the scenario.
func (r *reader) name(n *yamlsrc.Node) (inventory.Written, bool) {
	name := inventory.Written{Name: r.interpolate(n.Text), Span: n.Span()}
	if at := onlyDefault().FindStringSubmatchIndex(n.Text); at != nil {
		name.Span = n.SpanOf(at[2], at[3])
	}
	if name.Name == "" || strings.Contains(name.Name, cmdline.Unknown) || strings.Contains(name.Name, "{{") {
		r.giveUp("the name on line %d is not known until Molecule runs", n.Span().From().Line)
		return name, false
	}
	return name, true
}

// path returns the file that text names from the scenario's folder, or "" if that cannot be told.
func (r *reader) path(text string) string {
	if text = r.interpolate(text); text == "" || text[0] == '~' || strings.Contains(text, cmdline.Unknown) {
		return ""
	}
	return source.Abs(r.Dir, text)
}
