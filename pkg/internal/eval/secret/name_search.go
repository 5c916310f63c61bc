package secret

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/syntax/jinja"
	"github.com/invcheck/invcheck/pkg/internal/syntax/value"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// nameSearch follows the expressions that give names back to the values that they read, in any scope.
type nameSearch struct {
	*project.Project
	*nameCache
	followsRoutes bool
	// secrets has the secrets and what code makes of them, and around the names that hold those, in lower case.
	secrets, around textSet
	// keys has those of the secret mappings whose keys may become names.
	keys textSet
	// isIncomplete is set if an expression that reads a secret had more values than could be tried.
	isIncomplete bool
	found        map[nameRead]secrecy
	loops        map[loopVariable][]string
	values       project.Values
	// computed has the texts that have been evaluated, and choices the values of each variable that they read.
	computed map[string]bool
	choices  memo.Map[string, []any]
}

// nameCache has what does not depend on the project.
type nameCache struct {
	reads       memo.Map[string, []read]
	assignments memo.Map[string, map[string][]jinja.Expr]
	secretPaths memo.Map[string, bool]
	secretKeys  memo.Map[string, secrecy]
	written     memo.Map[*playbook.Data, any]
}

func (c *nameCache) readsOf(text string) []read {
	return c.reads.Get(text, func() []read { return readsOf(text) })
}

// loopVariable has no file for a loop over an include, since other files see that one too.
type loopVariable struct {
	file *playbook.File
	name string
}

// secrecy says how surely a value is a secret.
type secrecy uint8

const (
	public secrecy = iota
	// likely is for a name such as vault_group or sort_key, under which a word or a short text is no secret.
	likely
	// sure is for a name such as db_password, and for a file of secrets.
	sure
)

var passwordName = memo.Regexp(`(?i)pass|pw|secret|token`)

func secrecyOf(name string, isSecret bool) secrecy {
	switch {
	case !isSecret:
		return public
	case passwordName().MatchString(name):
		return sure
	}
	return likely
}

// nameRead is a read that becomes a name, and what is known of its value so far. Each is followed once.
type nameRead struct {
	read
	secrecy
}

func (s *nameSearch) search() {
	for _, file := range s.Files {
		for _, task := range file.Routed {
			if loop := task.Loop; loop != nil && loop.Items != nil {
				at := loopVariable{file, loop.Var}
				if task.Kind == playbook.IncludeTasks || task.Kind == playbook.IncludeRole {
					at.file = nil
				}
				if task.Kind == playbook.GroupBy || task.Kind == playbook.AddHost {
					s.visitItems(task)
				}
				sources := lists.Map(loop.Items.Texts, func(items *playbook.Text) string { return items.Source })
				s.loops[at] = append(s.loops[at], sources...) // A loop with no template hides outer ones too.
			}
		}
	}
	for _, file := range s.Files {
		for _, use := range file.Uses {
			if use.Name == "" || use.Var != "" {
				s.followUse(file, use)
			}
		}
		for _, play := range file.Plays { // The name of a playbook that is missing is printed too.
			if text := play.Import.Text(); text != nil {
				s.follow(text.Source, "", public)
			}
		}
	}
	for _, inv := range s.Inventories {
		for _, group := range inv.Groups() {
			for _, m := range group.Mentions {
				if m.Kind == inventory.Computed {
					s.follow(m.Span.Text(), "", public)
				}
			}
		}
	}
}

// visitItems records the secrets that a task reads from a loop that is written out. Its uses have them filled in.
func (s *nameSearch) visitItems(task *playbook.Task) {
	for _, text := range task.Texts {
		for _, r := range s.readsOf(text.Source) {
			if r.variable == task.Loop.Var && diag.IsSecretKey(r.key) {
				s.visit(task.Loop.Items.Written(), nameRead{read: r})
			}
		}
	}
}

func (s *nameSearch) followUse(file *playbook.File, use *playbook.Use) {
	if use.Default {
		s.secrets.addSecret(use.Name, secrecyOf(use.Var, diag.IsSecretKey(use.Var)))
	}
	locals := func(name string) []string {
		loops, hasOwn := s.loops[loopVariable{file, name}]
		if !hasOwn {
			loops = s.loops[loopVariable{nil, name}]
		}
		for _, x := range s.assignmentsIn(file, use.In.Source)[name] {
			if x != nil {
				start, end := x.Pos()
				loops = append(slices.Clip(loops), use.In.Source[start:end])
			}
		}
		return loops
	}
	reach := func(text string) (level secrecy) {
		for _, r := range s.readsOf(text) {
			level = max(level, s.followRead(nameRead{read: r}))
			for _, source := range locals(r.variable) {
				level = max(level, s.follow(source, r.key, public))
			}
		}
		return level
	}
	if text := withWholeTags(use.Span.Text()); reach(cmp.Or(use.Var, text)) > public {
		s.addComputed(text, reach, locals)
		if use.In.Span() == use.Span { // This has the same text without YAML's escapes.
			s.addComputed(use.In.Source, reach, locals)
		}
	}
}

// withWholeTags completes the text of a use, which may start or end inside a tag.
func withWholeTags(text string) string {
	if before, _, closes := strings.Cut(text, "}}"); closes && !strings.Contains(before, "{{") {
		text = "{{ " + text
	}
	if strings.LastIndex(text, "{{") > strings.LastIndex(text, "}}") {
		text += " }}"
	}
	return text
}

// assignmentsIn returns what a template gives to each of its own variables.
func (s *nameSearch) assignmentsIn(file *playbook.File, template string) map[string][]jinja.Expr {
	return s.assignments.Get(template, func() map[string][]jinja.Expr {
		if file.Template != nil && file.Template.Source == template { // That is parsed already.
			return jinja.Assignments(file.Template.Root())
		}
		if strings.Contains(template, "{%") {
			if root, err := jinja.ParseTemplate(template); err == nil {
				return jinja.Assignments(root)
			}
		}
		return nil
	})
}

// follow records the secrets that go into a text, and returns how sure the surest is. key is the part of the text's
// value that is used, or "".
func (s *nameSearch) follow(text, key string, known secrecy) secrecy {
	reach := func(text string) (level secrecy) {
		for _, r := range s.readsOf(text) {
			level = max(level, s.followRead(nameRead{read{r.variable, cmp.Or(key, r.key)}, min(known, likely)}))
		}
		if level > public {
			return max(level, known)
		}
		return public
	}
	level := reach(text)
	if level > public {
		s.addComputed(text, reach, nil)
	}
	return level
}

func (s *nameSearch) followRead(read nameRead) secrecy {
	level, isFollowed := s.found[read]
	if isFollowed || isSetByAnsible(read.variable) {
		return level
	}
	s.found[read] = public // The variable may read itself.
	at, name := read, read.variable
	byName := s.secretKeys.Get(name, func() secrecy { return secrecyOf(name, diag.IsSecretKey(name)) })
	at.secrecy = max(at.secrecy, byName)
	for _, v := range s.values.Definitions(name) {
		at, path := at, v.Span().Path()
		if s.secretPaths.Get(path, func() bool { return isSecretPath(path, true) }) {
			at.secrecy = sure
		}
		level = max(level, s.visit(s.written.Get(v.Data, v.Data.Written), at))
	}
	if at.secrecy > public {
		level = max(level, s.visit(s.values.OfHosts(name), at))
	}
	s.found[read] = level
	return level
}

// visit records the secrets in a value. Of a mapping it takes the key that is read, or every entry if it lacks that.
func (s *nameSearch) visit(v any, at nameRead) (level secrecy) {
	switch v := v.(type) {
	case []any:
		for _, item := range v {
			level = max(level, s.visit(item, at))
		}
	case *value.Map:
		if inner, ok := v.Get(at.key); ok {
			own := secrecyOf(at.key, isSecretEntry(v, at.key))
			return s.visit(inner, nameRead{read{variable: at.key}, max(at.secrecy, own)})
		}
		for key, inner := range v.All() {
			if text, _ := value.AsText(key); at.key == "" || at.key == "key" {
				level = max(level, s.keys.addSecret(text, at.secrecy))
			}
			level = max(level, s.visit(inner, at))
		}
	case int64:
		return s.visit(strconv.FormatInt(v, 10), at)
	default:
		text, _ := value.AsText(v)
		if !jinja.IsTemplated(text) {
			if at.key == "" || at.key == "value" {
				return s.secrets.addSecret(text, at.secrecy)
			}
			s.secrets.addSecret(text, min(at.secrecy, likely)) // Text has no keys, so the code hardly reads this.
			return public
		}
		// A file of secrets may well read a public variable.
		if at.secrecy > public && !passwordName().MatchString(at.variable) {
			at.secrecy = public
		}
		return s.follow(text, at.key, at.secrecy)
	}
	return level
}

var plainWord = memo.Regexp(`^[A-Za-z][a-z_-]*$`)

// termsOf returns a text, and the terms into which a pattern splits it.
func termsOf(text string) []string {
	return append(strings.FieldsFunc(text, func(c rune) bool { return strings.ContainsRune(":, \n", c) }),
		strings.TrimSpace(text))
}

// addSecret adds the terms of a text that are secrets. It returns level if there are any.
func (s textSet) addSecret(text string, level secrecy) (added secrecy) {
	if level == public {
		return public
	}
	for _, term := range termsOf(text) {
		if term != "" && (level == sure || len(term) >= shortestCopy && !plainWord().MatchString(term)) {
			added = level
			s.add(lowerASCII(term))
		}
	}
	return added
}
