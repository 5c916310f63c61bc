package rewrite

import (
	"cmp"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/syntax/yamlsrc"
)

// slotKind says what Ansible does with a piece of text.
type slotKind uint8

const (
	// unknownSlot is text whose purpose is not known.
	unknownSlot slotKind = iota
	// otherSlot is a keyword, a role, a tag, a file to include, or the name of a variable.
	otherSlot
	// messageSlot is only printed.
	messageSlot
	// argumentSlot is a module's argument or a template's text, which goes to the managed host.
	argumentSlot
	conditionSlot
	// targetSlot names groups or hosts.
	targetSlot
	// valueSlot is part of a variable's value, or of a loop's items.
	valueSlot
)

// variable identifies a variable. Only a loop variable has a task, outside which it is not visible.
type variable struct {
	name string
	task *yamlsrc.Node
}

// slot is a YAML scalar with its purpose. A scalar that aliases repeat has several.
type slot struct {
	node *yamlsrc.Node
	kind slotKind
	// key is the nearest mapping key above the scalar.
	key string
	// variable is set for a valueSlot, and loop inside a task that has a loop.
	variable, loop variable
	// args are all the arguments of the module that the scalar is given to, if it is.
	args *yamlsrc.Node
}

// outline is the slots of one file, in the order of the file.
type outline struct {
	slots []slot
	// registered are the variables that hold the result of a task.
	registered []string
	seen       map[slot]bool
}

// yamlContent says how to read the top of a YAML file.
type yamlContent uint8

const (
	taskContent yamlContent = iota
	variableContent
	inventoryContent
	roleMetaContent
	// pluginContent is the settings of an inventory plugin.
	pluginContent
)

func newOutline(root *yamlsrc.Node, content yamlContent) *outline {
	o := &outline{seen: map[slot]bool{}}
	switch content {
	case taskContent:
		o.tasks(root)
	case variableContent:
		o.variables(root, slot{})
	case inventoryContent:
		o.groups(root)
	case roleMetaContent:
		o.task(root)
	case pluginContent:
		o.plugin(root)
	}
	o.seen = nil
	slices.SortStableFunc(o.slots, func(a, b slot) int { return a.node.Span().Start - b.node.Span().Start })
	return o
}

// at returns the slots of the scalar that holds a span. There are none in a comment.
func (o *outline) at(span source.Span) []slot {
	end, _ := slices.BinarySearchFunc(o.slots, span.Start+1, func(s slot, offset int) int {
		return s.node.Span().Start - offset
	})
	start := end
	for start > 0 && holds(o.slots[start-1].node.Span(), span) {
		start--
	}
	return o.slots[start:end]
}

// isNew reports whether n has not been visited in this context. Aliases may repeat it any number of times.
func (o *outline) isNew(n *yamlsrc.Node, s slot) bool {
	if s.node = n; n == nil || o.seen[s] {
		return false
	}
	if n.FileHasAnchors() {
		o.seen[s] = true
	}
	return true
}

// add gives every scalar in n, keys included, the purpose that s has.
func (o *outline) add(n *yamlsrc.Node, s slot) {
	if !o.isNew(n, s) {
		return
	}
	if s.node = n; n.Kind == yamlsrc.Scalar && n.Text != "" {
		o.slots = append(o.slots, s)
	}
	for _, item := range n.Items {
		o.add(item, s)
	}
	for _, pair := range n.Pairs {
		o.add(pair.Key, s)
		inner := s
		inner.key = pair.Key.Text
		o.add(pair.Value, inner)
	}
}

func (s slot) as(kind slotKind) slot {
	s.kind = kind
	return s
}

func (s slot) of(v variable) slot {
	s.kind, s.variable = valueSlot, v
	return s
}

var assignedName = memo.Regexp(`(\w+)=`)

// variables reads a mapping of variables, or the name=value form of set_fact.
func (o *outline) variables(n *yamlsrc.Node, s slot) {
	switch {
	case n.IsMap():
		for _, pair := range n.Pairs {
			s.key = pair.Key.Text
			o.add(pair.Key, s.as(otherSlot))
			o.add(pair.Value, s.of(variable{name: s.key}))
		}
	case n.IsString() && assignedName().MatchString(n.Text):
		for _, match := range assignedName().FindAllStringSubmatch(n.Text, -1) {
			o.add(n, s.of(variable{name: match[1]}))
		}
	default:
		o.add(n, s.of(variable{}))
	}
}

// plugin reads the settings of an inventory plugin. The conditions under groups are expressions without braces.
func (o *outline) plugin(n *yamlsrc.Node) {
	for _, pair := range n.Pairs {
		o.add(pair.Key, slot{})
		if pair.Key.Text != "groups" || !pair.Value.IsMap() {
			o.add(pair.Value, slot{key: pair.Key.Text})
			continue
		}
		for _, group := range pair.Value.Pairs {
			o.add(group.Key, slot{key: "groups"})
			o.add(group.Value, slot{kind: conditionSlot, key: group.Key.Text})
		}
	}
}

// declaration reads an entry of vars_prompt or an option of argument_specs, which may hold values of its variable.
func (o *outline) declaration(name string, n *yamlsrc.Node) {
	for _, pair := range n.Entries() {
		s := slot{kind: otherSlot, key: name}
		if o.add(pair.Key, s); pair.Key.Text == "default" || pair.Key.Text == "choices" {
			s = s.of(variable{name: name})
		}
		o.add(pair.Value, s)
	}
}

// groups reads the groups of a YAML inventory.
func (o *outline) groups(n *yamlsrc.Node) {
	if !o.isNew(n, slot{kind: targetSlot, key: "children"}) {
		return
	}
	if !n.IsMap() {
		o.add(n, slot{})
	}
	for _, group := range n.Pairs {
		o.add(group.Key, slot{kind: targetSlot, key: "children"})
		for _, section := range group.Value.Entries() {
			switch section.Key.Text {
			case "children":
				o.groups(section.Value)
			case "vars":
				o.variables(section.Value, slot{})
			case "hosts":
				for _, host := range section.Value.Entries() {
					o.add(host.Key, slot{kind: targetSlot, key: "hosts"})
					o.variables(host.Value, slot{})
				}
				if !section.Value.IsMap() {
					o.add(section.Value, slot{kind: targetSlot, key: "hosts"})
				}
			default:
				o.add(section.Value, slot{})
			}
		}
	}
}

var (
	taskLists  = strings.Fields("tasks pre_tasks post_tasks handlers block rescue always")
	conditions = strings.Fields("when until failed_when changed_when")
	// plainKeywords never name a group or a host.
	plainKeywords = strings.Fields(`tags notify listen become_user become_method remote_user connection collections
		environment module_defaults loop_control galaxy_info argument_specs strategy vars_files vars_prompt
		import_playbook import_tasks include_tasks include include_role import_role`)
	// targetArgument is an argument with which a module such as AWX's picks hosts from the inventory.
	targetArgument = memo.Regexp(`^(limit|host_pattern|inventory_groups?)$`)
	// inventoryModule manages an inventory somewhere else, which may be a copy of this one.
	inventoryModule = memo.Regexp(`^(awx\.|ansible\.controller\.|tower_|cloud\.terraform\.)`)
)

func (o *outline) tasks(list *yamlsrc.Node) {
	if !list.IsList() {
		o.add(list, slot{})
	}
	for _, task := range list.Elements() {
		o.task(task)
	}
}

// task reads a play, a block, a task or a role's meta file. Their keywords do not clash.
func (o *outline) task(n *yamlsrc.Node) {
	if !o.isNew(n, slot{kind: argumentSlot, key: "task"}) {
		return
	}
	if !n.IsMap() {
		o.add(n, slot{})
	}
	s := slot{loop: loopVariable(n)}
	for _, pair := range n.Pairs {
		s.key = shortModule(pair.Key.Text)
		o.add(pair.Key, s.as(otherSlot))
		switch key, value := s.key, pair.Value; {
		case slices.Contains(taskLists, key):
			o.tasks(value)
		case key == "roles", key == "dependencies":
			o.roles(value)
		case key == "name":
			o.add(value, s.as(messageSlot))
		case key == "register":
			o.registered = append(o.registered, value.Text)
			o.add(value, s.as(otherSlot))
		case key == "vars_prompt" && value.IsList():
			for _, prompt := range value.Items {
				if name := prompt.Get("name"); name != nil {
					o.declaration(name.Text, prompt)
				}
			}
		case key == "argument_specs":
			for _, entryPoint := range value.Entries() {
				for _, option := range entryPoint.Value.Get("options").Entries() {
					o.declaration(option.Key.Text, option.Value)
				}
			}
			o.add(value, s.as(otherSlot))
		case key == "include_vars":
			o.arguments(key, value, s)
		case slices.Contains(plainKeywords, key):
			o.add(value, s.as(otherSlot))
		case slices.Contains(conditions, key):
			o.add(value, s.as(conditionSlot))
		case key == "hosts", key == "delegate_to", key == "group_by", key == "with_inventory_hostnames":
			o.add(value, s.as(targetSlot))
		case key == "vars", key == "set_fact":
			o.variables(value, s)
		case key == "loop", strings.HasPrefix(key, "with_"):
			o.add(value, s.of(s.loop))
		case key == "action", key == "local_action", key == "args":
			o.arguments(moduleOf(n), value, s)
		default:
			o.arguments(key, value, s)
		}
	}
}

func shortModule(name string) string {
	return strings.TrimPrefix(strings.TrimPrefix(name, "ansible.builtin."), "ansible.legacy.")
}

var nameModule = memo.Regexp(`\b(add_host|group_by|set_fact)\b`)

// moduleOf returns the module of a task that has its arguments apart, if that module handles names or variables.
func moduleOf(task *yamlsrc.Node) string {
	for _, pair := range task.Pairs {
		text := pair.Key.Text
		if strings.HasSuffix(text, "action") {
			text = cmp.Or(pair.Value.Get("module"), pair.Value).Text
		}
		if module := nameModule().FindString(text); module != "" {
			return module
		}
	}
	return ""
}

// loopVariable returns a task's loop variable. That of an include or a template is visible in other files too.
func loopVariable(task *yamlsrc.Node) variable {
	v, hasLoop := variable{"item", task}, false
	if name := task.Get("loop_control").Get("loop_var"); name != nil {
		v.name = name.Text
	}
	for _, pair := range task.Pairs {
		key := shortModule(pair.Key.Text)
		hasLoop = hasLoop || key == "loop" || strings.HasPrefix(key, "with_")
		if strings.HasSuffix(key, "template") || strings.HasPrefix(key, "include") && key != "include_vars" {
			v.task = nil
		}
	}
	if !hasLoop {
		return variable{}
	}
	return v
}

func (o *outline) arguments(module string, args *yamlsrc.Node, s slot) {
	isPrinted := module == "debug" || module == "fail" || module == "assert" || module == "pause"
	s.args = args
	switch {
	case module == "set_fact":
		o.variables(args, s)
	case module == "group_by", inventoryModule().MatchString(module), module == "add_host" && !args.IsMap():
		o.add(args, s.as(targetSlot))
	case !args.IsMap() && module == "debug" && strings.Contains(args.Text, "var="),
		!args.IsMap() && module == "assert":
		o.add(args, s.as(unknownSlot))
	case !args.IsMap() && isPrinted:
		o.add(args, s.as(messageSlot))
	case !args.IsMap():
		o.add(args, s.as(argumentSlot))
	default:
		for _, pair := range args.Pairs {
			s.key = pair.Key.Text
			o.add(pair.Key, s.as(otherSlot))
			switch {
			case isPrinted && (s.key == "that" || s.key == "var"):
				o.add(pair.Value, s.as(conditionSlot))
			case isPrinted:
				o.add(pair.Value, s.as(messageSlot))
			case module == "add_host" && !isAddHostName(s.key):
				o.add(pair.Value, s.of(variable{name: s.key}))
			case module == "add_host", targetArgument().MatchString(s.key):
				o.add(pair.Value, s.as(targetSlot))
			default:
				o.add(pair.Value, s.as(argumentSlot))
			}
		}
	}
}

func isAddHostName(arg string) bool {
	return slices.Contains(playbook.HostArgs, arg) || slices.Contains(playbook.GroupArgs, arg)
}

// roles reads a list of roles. An entry's keys that are not keywords are variables.
func (o *outline) roles(list *yamlsrc.Node) {
	for _, entry := range list.Elements() {
		if !entry.IsMap() {
			o.add(entry, slot{kind: otherSlot})
		}
		for _, pair := range entry.Pairs {
			s := slot{key: pair.Key.Text}
			o.add(pair.Key, s.as(otherSlot))
			switch {
			case s.key == "role", s.key == "name", slices.Contains(plainKeywords, s.key):
				o.add(pair.Value, s.as(otherSlot))
			case s.key == "when":
				o.add(pair.Value, s.as(conditionSlot))
			case s.key == "delegate_to":
				o.add(pair.Value, s.as(targetSlot))
			case s.key == "vars":
				o.variables(pair.Value, s)
			default:
				o.add(pair.Value, s.of(variable{name: s.key}))
			}
		}
	}
}
