package molecule

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/cmdline"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

var steps = []string{"create", "prepare", "converge", "side_effect", "verify", "cleanup", "destroy"}

// ownInventory is how a playbook names the folder of Molecule's inventory, to put more hosts there. It takes lower case.
var ownInventory = memo.Regexp(`molecule_ephemeral_directory[^\n]*inventory|molecule_inventory_(file|directory)`)

func (r *reader) readPlaybooks() {
	driver := "default"
	if name := r.get("driver.name"); name != nil {
		driver = name.Text
	}
	for _, step := range steps {
		if verifier := r.get("verifier.name"); step == "verify" && verifier != nil && verifier.Text != "ansible" {
			continue
		}
		path := filepath.Join(r.Dir, step+".yml")
		if named := r.get("provisioner.playbooks."+step, "provisioner.playbooks."+driver+"."+step, "ansible.playbooks."+step); named != nil {
			path = r.path(named.Text)
		} else if step == "converge" && !r.tree.IsFile(path) {
			path = filepath.Join(r.Dir, "playbook.yml") // Its name before Molecule 3.
		}
		r.addPlaybook(path, step)
	}
	// A step of a sequence may name playbooks of its own, as in "side_effect reboot.yml".
	for _, sequence := range r.get("scenario").Entries() {
		for _, step := range sequence.Value.Elements() {
			if words := strings.Fields(step.Text); len(words) > 1 {
				for _, name := range words[1:] {
					if extension := filepath.Ext(name); extension == ".yml" || extension == ".yaml" {
						r.addPlaybook(r.path(name), words[0])
					}
				}
			}
		}
	}
}

func (r *reader) addPlaybook(path, step string) {
	if path == "" || !r.tree.IsFile(path) || slices.Contains(r.Playbooks, path) {
		return
	}
	r.Playbooks = append(r.Playbooks, path)
	if step != "create" && step != "prepare" {
		return
	}
	if file, err := r.tree.Read(path); err == nil && ownInventory().MatchString(strings.ToLower(file.Text)) {
		r.giveUp("%s may add to the inventory", source.Rel(r.Dir, path))
	}
}

func (r *reader) readArgs() {
	var words []cmdline.Word
	for _, arg := range r.get("provisioner.ansible_args", "ansible.executor.args.ansible_playbook").Elements() {
		if text := r.interpolate(arg.Text); text != arg.Span().Text() {
			words = append(words, cmdline.WordAt(arg.Span()).StandFor(text))
		} else {
			words = append(words, cmdline.WordAt(arg.Span()))
		}
	}
	// Each of the options is a flag of that name.
	options := map[string]cmdline.Word{}
	for _, layer := range r.all("provisioner.options") {
		for _, option := range layer.Entries() {
			if option.Value.IsString() {
				options[option.Key.Text] = cmdline.WordAt(option.Value.Span()).StandFor(r.interpolate(option.Value.Text))
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(options)) {
		flag := "-" + strings.ReplaceAll(name, "_", "-")
		if len(name) > 1 {
			flag = "-" + flag
		}
		words = append(words, options[name].StandFor(flag), options[name])
	}
	r.Args, _ = cmdline.ParseArgs(cmdline.Playbook, words) // They name no playbook, and may be for another release.
	for _, word := range r.Args.Inventories {
		switch path, ok := word.Path(r.Dir); {
		case !ok || r.tree.Entry(path).Kind == source.Missing:
			r.giveUp("the inventory on line %d is not there", word.Span().From().Line)
		case r.tree.IsDir(path):
			r.Inventory.Linked, r.Inventory.VarsDirs = append(r.Inventory.Linked, path), append(r.Inventory.VarsDirs, path)
		default:
			r.Inventory.Linked, r.Inventory.VarsDirs = append(r.Inventory.Linked, path), append(r.Inventory.VarsDirs, filepath.Dir(path))
		}
	}
	if r.Args.Open {
		r.giveUp("its arguments for Ansible are not known until Molecule runs")
	}
}

func (r *reader) readSearchPaths() {
	folders := func(variable, setting string) (paths []string) {
		keys := []string{"provisioner.config_options.defaults." + setting, "ansible.cfg.defaults." + setting, "provisioner.env." + variable, "ansible.env." + variable}
		if list := r.get(keys...); list != nil {
			for text := range strings.SplitSeq(r.interpolate(list.Text), ":") {
				if path := r.path(text); path != "" {
					paths = append(paths, path)
				}
			}
		}
		return paths
	}
	// The folder above the project is how a scenario finds the role that it tests.
	r.RolesPath = append(folders("ANSIBLE_ROLES_PATH", "roles_path"), filepath.Dir(r.Project))
	r.CollectionsPath = folders("ANSIBLE_COLLECTIONS_PATH", "collections_path")
}
