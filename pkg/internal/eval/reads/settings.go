package reads

import (
	"regexp"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/workspace/convention"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// Setting is a place where an inventory, or a group_vars or host_vars folder that goes with it, sets a variable.
type Setting struct {
	Name string
	Key  source.Span

	// The value is data if it is from a file of variables.
	data  *playbook.Data
	value any
}

// SettingOf returns a variable of an inventory as a setting.
func SettingOf(v inventory.Var) Setting { return Setting{Name: v.Name, Key: v.Key, value: v.Value} }

// Value returns the value with its templates as text. It may be a secret.
func (s Setting) Value() any {
	if s.data != nil {
		return s.data.Written()
	}
	return s.value
}

// Settings returns the places where an inventory sets variables. Of the hosts that set one variable inside the
// sources, it gives only the first, since a fleet has very many.
func (x *Index) Settings(inv *project.Inventory) []Setting {
	return x.settings.Get(inv, func() []Setting {
		var settings []Setting
		for _, file := range x.project.VarsOf(inv) {
			for _, v := range file.Defines {
				if file.Vars[v.Name] == v && !slices.Contains(inv.Files, file.Path) {
					settings = append(settings, Setting{Name: v.Name, Key: v.Span(), data: v.Data})
				}
			}
		}
		for _, v := range inv.InlineVars() {
			settings = append(settings, SettingOf(v))
		}
		return settings
	})
}

type fileAndName struct{ path, name string }

// SetsBeside reports whether the file of one of an inventory's settings also sets another variable.
func (x *Index) SetsBeside(inv *project.Inventory, s Setting, other string) bool {
	return x.settingsByFile.Get(inv, func() map[fileAndName]bool {
		isSet := map[fileAndName]bool{}
		for _, s := range x.Settings(inv) {
			isSet[fileAndName{s.Key.Path(), s.Name}] = true
		}
		return isSet
	})[fileAndName{s.Key.Path(), other}]
}

// Unread returns the settings of an inventory that nothing reads. It returns none unless SeesAllCode holds.
// The variables named ansible_* are left out, because Ansible and its plugins read them.
// So are those that stand in a sample which nobody has filled in.
func (x *Index) Unread(inv *project.Inventory) []Setting {
	return x.unread.Get(inv, func() []Setting {
		if !x.SeesAllCode(inv) {
			return nil
		}
		isCandidate := func(s Setting) bool {
			return !strings.HasPrefix(s.Name, "ansible_") && isWord(s.Name) && !x.isLeftInSample(inv, s) &&
				!x.IsRead(s.Name)
		}
		settings := lists.Keep(x.Settings(inv), isCandidate)
		names := x.withoutMentions(lists.Keep(namesOf(settings), func(name string) bool {
			_, isComputed := x.ComputedRead(name)
			return !isComputed
		}))
		if convention.IsForOtherCode(len(names), len(namesOf(x.Settings(inv)))) {
			return nil
		}
		unread := newWordSet(names)
		return lists.Keep(settings, func(s Setting) bool { return unread.has[s.Name] && !hasAnchor(s.Key) })
	})
}

func namesOf(settings []Setting) []string {
	return lists.Unique(lists.Map(settings, func(s Setting) string { return s.Name }))
}

// hasAnchor reports whether the value after a key has a YAML anchor, through which other values may use it.
func hasAnchor(key source.Span) bool {
	if key.File == nil || key.IsName() || !source.Parsed(key.File, ampersandKey{}, hasAmpersand) {
		return false
	}
	isFirst := true
	indent := key.From().Column - 1
	for line := range strings.Lines(key.File.Text[key.End:]) {
		content := strings.TrimLeft(line, " \t\r\n")
		isInside := len(line)-len(content) > indent || content == "" || content[0] == '#' || content[0] == '-'
		if !isFirst && !isInside {
			break
		}
		if isFirst = false; anchor.MatchString(line) {
			return true
		}
	}
	return false
}

var anchor = regexp.MustCompile(`(^|[:\-\[,])\s+&\w`)

type ampersandKey struct{}

func hasAmpersand(file *source.File) bool { return strings.Contains(file.Text, "&") }

// SeesAllCode reports whether an inventory has a playbook, the project has tasks, and no role, playbook or file of
// tasks is missing from the playbooks that may be run on it.
func (x *Index) SeesAllCode(inv *project.Inventory) bool {
	return x.complete()[inv]
}

func (x *Index) findComplete() map[*project.Inventory]bool {
	complete, lacking := map[*project.Inventory]bool{}, map[*playbook.Program]bool{}
	for _, program := range x.project.Programs {
		lacking[program] = LacksCode(program)
	}
	// Inventories share folders of variables, and any playbook of the project may be run on any of them.
	lacksInUse := false
	for _, pair := range x.project.Pairs {
		wasComplete, isSeen := complete[pair.Inventory]
		complete[pair.Inventory] = (wasComplete || !isSeen) && !lacking[pair.Program]
		lacksInUse = lacksInUse || lacking[pair.Program] && pair.Evidence > diag.Inactive &&
			pair.Inventory.Generated == nil
	}
	if lacksInUse || !slices.ContainsFunc(x.project.Programs, hasTasks) {
		return nil
	}
	return complete
}

func hasTasks(program *playbook.Program) bool {
	return slices.ContainsFunc(program.Plays, func(slot playbook.Slot) bool {
		return len(program.Body(slot.Play).Steps) > 0
	})
}

// LacksCode reports whether a role, a playbook or a file of tasks that a program uses is missing or cannot be read.
func LacksCode(program *playbook.Program) bool {
	isBroken := func(file *playbook.File) bool { return file.Problem != "" && len(file.Plays) == 0 }
	return len(program.Unchecked) > 0 || slices.ContainsFunc(program.Playbooks, isBroken) ||
		slices.ContainsFunc(program.Plays, func(slot playbook.Slot) bool {
			return bodyLacksCode(program.Body(slot.Play))
		})
}

// bodyLacksCode is false for a file of tasks whose name only the run knows. That is a hook for the user's own tasks,
// which the search of nearby files finds.
func bodyLacksCode(body *playbook.Body) bool {
	return slices.ContainsFunc(body.Unchecked, func(u diag.Unchecked) bool { return u.Kind != diag.NamedAtRunTime }) ||
		slices.ContainsFunc(body.Steps, func(step *playbook.Step) bool {
			u := step.Unread
			return u != nil && (u.Kind == playbook.UnreadRole || u.Kind == playbook.UnreadTasks && u.Name != "")
		})
}
