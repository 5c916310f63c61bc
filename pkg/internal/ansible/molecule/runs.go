package molecule

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/ansiblecfg"
	"github.com/invcheck/invcheck/pkg/internal/ansible/cmdline"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/syntax/yamlsrc"
)

var steps = []string{"create", "prepare", "converge", "side_effect", "verify", "cleanup", "destroy"}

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
		named := r.get("provisioner.playbooks."+step, "provisioner.playbooks."+driver+"."+step,
			"ansible.playbooks."+step)
		if named != nil {
			path = r.path(named.Text)
		} else if step == "converge" && !r.tree.IsFile(path) {
			path = filepath.Join(r.Dir, "playbook.yml") // Its name before Molecule 3.
		}
		r.addPlaybook(path, step)
	}
	// With shared state, every scenario has the inventory folder that the default one's create playbook writes to.
	if shared := r.get("shared_state"); shared != nil && shared.Value() == true && filepath.Base(r.Dir) != "default" {
		r.readSetup(filepath.Join(filepath.Dir(r.Dir), "default", "create.yml"), true)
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
	if step == "create" || step == "prepare" {
		r.readSetup(path, step == "create")
	}
}

func (r *reader) readArgs() {
	words := lists.Map(r.get("provisioner.ansible_args", "ansible.executor.args.ansible_playbook").Elements(), wordOf)
	// Each option is a flag of that name. One named skip-tags replaces Molecule's default.
	options := map[string]cmdline.Word{"skip-tags": cmdline.Word{}.StandFor("molecule-notest,notest")}
	for _, layer := range r.all("provisioner.options") {
		for _, option := range layer.Entries() {
			if option.Value.IsString() {
				options[option.Key.Text] = wordOf(option.Value)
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
		path, ok := word.Path(r.Dir)
		if !ok || r.tree.Entry(path).Kind == source.Missing {
			r.giveUp("the inventory on line %d does not exist", word.Span().From().Line)
			continue
		}
		if r.Inventory.Linked = append(r.Inventory.Linked, path); !r.tree.IsDir(path) {
			path = filepath.Dir(path)
		}
		r.Inventory.VarsDirs = append(r.Inventory.VarsDirs, path)
	}
	if r.Args.Open {
		r.giveUp("its arguments for Ansible are not known until Molecule runs")
	}
}

// valueSettings are the settings of Ansible that decide which value a task sees, and whether it fails on that value.
var valueSettings = []struct{ variable, key string }{
	{"ANSIBLE_HASH_BEHAVIOUR", "hash_behaviour"},
	{"ANSIBLE_PRIVATE_ROLE_VARS", "private_role_vars"},
	{"ANSIBLE_JINJA2_NATIVE", "jinja2_native"},
	{"ANSIBLE_ERROR_ON_UNDEFINED_VARS", "error_on_undefined_vars"},
	{"ANSIBLE_ALLOW_BROKEN_CONDITIONALS", "allow_broken_conditionals"},
	{"ANSIBLE_CACHE_PLUGIN", "fact_caching"},
}

// readAnsibleSettings reads what the scenario puts into the ansible.cfg and the environment that Molecule makes.
func (r *reader) readAnsibleSettings() {
	setting := func(variable, key string) *yamlsrc.Node {
		return r.get("provisioner.config_options.defaults."+key, "ansible.cfg.defaults."+key,
			"provisioner.env."+variable, "ansible.env."+variable)
	}
	folders := func(list *yamlsrc.Node) (paths []string) {
		for text := range strings.SplitSeq(cmdline.WordOf(list).Text, ":") {
			if path := r.path(text); path != "" {
				paths = append(paths, path)
			}
		}
		return paths
	}
	// A scenario finds the role that it tests in the folder above the project.
	r.RolesPath = append(folders(setting("ANSIBLE_ROLES_PATH", "roles_path")), filepath.Dir(r.Project))
	r.CollectionsPath = folders(setting("ANSIBLE_COLLECTIONS_PATH", "collections_path"))
	r.Inventory.Environment = map[string]string{}
	for _, s := range valueSettings {
		if given := setting(s.variable, s.key); !given.IsNull() {
			r.Inventory.Environment[s.variable] = given.Text
		}
	}
	names := setting("ANSIBLE_TRANSFORM_INVALID_GROUP_CHARS", "force_valid_group_names")
	if names != nil && ansiblecfg.GroupNames(names.Text).Replaces() {
		r.giveUp("the setting on line %d changes the names of groups", names.Span().From().Line)
	}
}
