package secret

import (
	"cmp"
	"encoding/json"
	"html"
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

// Names masks the secrets from which code or an inventory plugin makes the name of a group or a host. Such a name has
// lost its origin by the time it is printed, so it is found by its text. The zero Names masks nothing.
type Names struct{ texts textSet }

// NamesIn finds the secrets that become names in some projects.
func NamesIn(projects []*project.Project) Names {
	texts, cache := newTextSet(), new(nameCache)
	for _, p := range projects {
		s := &nameSearch{
			Project: p, nameCache: cache, texts: texts, hostValues: project.HostValues(p.Inventories),
			seen: map[nameRead]bool{}, loops: map[loopVariable][]*playbook.Text{},
		}
		s.search()
	}
	return Names{texts}
}

// formsOf returns a secret as it is, with its separators replaced as in a group's name, and as each format escapes it.
func formsOf(text string) []string {
	inJSON, _ := json.Marshal(text) // Any string can be encoded.
	quoted := strconv.Quote(text)
	return []string{
		text, inventory.SafeName(text), strings.ReplaceAll(text, "-", "_"), strings.ReplaceAll(text, "_", "-"),
		string(inJSON[1 : len(inJSON)-1]), quoted[1 : len(quoted)-1], html.EscapeString(text),
	}
}

// lowerASCII changes the case of a text and none of its offsets.
func lowerASCII(text string) string {
	lower := []byte(text)
	for i, c := range lower {
		if 'A' <= c && c <= 'Z' {
			lower[i] += 'a' - 'A'
		}
	}
	return string(lower)
}

// IsEmpty reports whether there is nothing to mask.
func (n Names) IsEmpty() bool { return len(n.texts.texts) == 0 }

// Mask returns text with the secrets masked, in upper or lower case.
func (n Names) Mask(text string) string {
	if n.IsEmpty() {
		return text
	}
	var masked strings.Builder
	for lower, i := lowerASCII(text), 0; i < len(text); {
		if length := n.texts.longestPrefix(lower[i:]); length > 0 {
			masked.WriteString(diag.Masked)
			i += length
		} else {
			masked.WriteByte(text[i])
			i++
		}
	}
	return masked.String()
}

// MaskFinding returns f with the secrets masked. A finding about a secret name loses its fix, which would show it.
func (n Names) MaskFinding(f diag.Finding) diag.Finding {
	if n.IsEmpty() {
		return f
	}
	if name, suggestion := n.Mask(f.Name), n.Mask(f.Suggestion); name != f.Name || suggestion != f.Suggestion {
		f.Name, f.Suggestion, f.Fix = name, suggestion, nil
	}
	f.Message, f.Details = n.Mask(f.Message), lists.Map(f.Details, n.Mask)
	f.Obstacle.Message, f.Folded = n.Mask(f.Obstacle.Message), lists.Map(f.Folded, n.MaskFinding)
	f.Related = lists.Map(f.Related, func(r diag.Related) diag.Related {
		return diag.Related{Span: r.Span, Message: n.Mask(r.Message)}
	})
	return f
}

// nameSearch follows the expressions that give names back to the values that they read, in any scope.
type nameSearch struct {
	*project.Project
	*nameCache
	texts      textSet
	seen       map[nameRead]bool
	loops      map[loopVariable][]*playbook.Text
	hostValues func(name string) []any
	// extraVars has those of the commands in files, which the index lacks.
	extraVars map[string][]*playbook.Var
}

// nameCache has what does not depend on the project.
type nameCache struct {
	reads                   memo.Map[string, []read]
	assignments             memo.Map[string, map[string][]string]
	secretPaths, secretKeys memo.Map[string, bool]
	written                 memo.Map[*playbook.Data, any]
}

func (c *nameCache) readsOf(text string) []read {
	return c.reads.Get(text, func() []read { return readsOf(text) })
}

// loopVariable has no file for a loop over an include, since other files see that one too.
type loopVariable struct {
	file *playbook.File
	name string
}

// nameRead is a read that becomes a name, and whether it is known to give a secret. Each is followed once.
type nameRead struct {
	read
	isSecret bool
}

func (s *nameSearch) search() {
	s.extraVars = map[string][]*playbook.Var{}
	for _, pair := range s.Pairs {
		for name, v := range pair.ExtraVars {
			s.extraVars[name] = append(s.extraVars[name], v)
		}
	}
	for _, file := range s.Files {
		for _, task := range file.Routed {
			if loop := task.Loop; loop != nil && loop.Items != nil {
				at := loopVariable{file, loop.Var}
				if task.Kind == playbook.IncludeTasks || task.Kind == playbook.IncludeRole {
					at.file = nil
				}
				s.loops[at] = append(s.loops[at], loop.Items.Texts...)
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
				s.follow(text.Source, "", false)
			}
		}
	}
	for _, inv := range s.Inventories {
		for _, group := range inv.Groups() {
			for _, m := range group.Mentions {
				if m.Kind == inventory.Computed {
					s.follow(m.Span.Text(), "", false)
				}
			}
		}
	}
}

func (s *nameSearch) followUse(file *playbook.File, use *playbook.Use) {
	expression := cmp.Or(use.Var, use.Span.Text())
	if s.follow(expression, "", false); use.Default && diag.IsSecretKey(use.Var) {
		s.add(use.Var, use.Name)
	}
	for _, r := range s.readsOf(expression) {
		loops, hasOwn := s.loops[loopVariable{file, r.variable}]
		if !hasOwn {
			loops = s.loops[loopVariable{nil, r.variable}]
		}
		for _, items := range loops {
			s.follow(items.Source, r.key, false)
		}
		for _, source := range s.assignmentsIn(use.In.Source)[r.variable] {
			s.follow(source, r.key, false)
		}
	}
}

// assignment is a {% for %} or a {% set %}: its targets, and what it gives them.
var assignment = memo.Regexp(`\{%[-+]?\s*(?:for|set)\s+([\w\s,]+?)\s*(?:\bin\b|=)([^%]*)`)

// assignmentsIn returns what a template gives to each of its own variables.
func (s *nameSearch) assignmentsIn(template string) map[string][]string {
	return s.assignments.Get(template, func() map[string][]string {
		if !strings.Contains(template, "{%") {
			return nil
		}
		sources := map[string][]string{}
		for _, match := range assignment().FindAllStringSubmatch(template, -1) {
			for _, target := range word().FindAllString(match[1], -1) {
				sources[target] = append(sources[target], strings.Trim(match[2], " -"))
			}
		}
		return sources
	})
}

// follow visits the values that go into a text. key is the part of the text's value that is used, or "".
func (s *nameSearch) follow(text, key string, isSecret bool) {
	for _, r := range s.readsOf(text) {
		at := nameRead{read{r.variable, cmp.Or(key, r.key)}, isSecret}
		if s.seen[at] || isSetByAnsible(r.variable) {
			continue
		}
		s.seen[at] = true
		at.isSecret = isSecret || s.secretKeys.Get(r.variable, func() bool { return diag.IsSecretKey(r.variable) })
		for _, v := range slices.Concat(s.Index.Definitions(r.variable), s.extraVars[r.variable]) {
			if at, path := at, v.Span().Path(); v.Data != nil {
				at.isSecret = at.isSecret || s.secretPaths.Get(path, func() bool { return isSecretPath(path, true) })
				s.visit(s.written.Get(v.Data, v.Data.Written), at)
			}
		}
		if at.isSecret {
			for _, v := range s.hostValues(r.variable) {
				s.visit(v, at)
			}
		}
	}
}

// visit records the secrets in a value. Of a mapping it takes the key that is read, or every entry if it lacks that.
func (s *nameSearch) visit(v any, at nameRead) {
	switch v := v.(type) {
	case []any:
		for _, item := range v {
			s.visit(item, at)
		}
	case *value.Map:
		if inner, ok := v.Get(at.key); ok {
			s.visit(inner, nameRead{read{variable: at.key}, at.isSecret || isSecretEntry(v, at.key)})
			return
		}
		for _, inner := range v.All() {
			s.visit(inner, at)
		}
	case int64:
		s.visit(strconv.FormatInt(v, 10), at)
	default:
		if text, _ := value.AsText(v); jinja.IsTemplated(text) {
			s.follow(text, at.key, at.isSecret && passwordName().MatchString(at.variable))
		} else if at.isSecret {
			s.add(at.variable, text)
		}
	}
}

var (
	passwordName = memo.Regexp(`(?i)pass|pw|secret|token`)
	plainWord    = memo.Regexp(`^[a-z][a-z_-]*$`)
	capitalWord  = memo.Regexp(`^[A-Za-z][a-z_-]*$`)
)

// add records a secret, and the terms into which a pattern splits it. It leaves out a name that an inventory spells,
// a plain word under a name such as vault_group or sort_key, and a short word, which would be masked in every sentence.
func (s *nameSearch) add(name, text string) {
	for _, part := range append(strings.FieldsFunc(text, func(c rune) bool { return strings.ContainsRune(":, ", c) }),
		strings.TrimSpace(text)) {
		isSpelled := func(inv *project.Inventory) bool {
			group := inv.Group(part)
			isWritten := func(m inventory.Mention) bool { return m.Kind != inventory.Computed }
			return inv.HasHost(part) || group != nil && slices.ContainsFunc(group.Mentions, isWritten)
		}
		const longestWord = 11
		isPlain := plainWord().MatchString(part) && len(part) <= longestWord ||
			capitalWord().MatchString(part) && !passwordName().MatchString(name)
		if len(part) >= shortestCopy && !isPlain && !inventory.IsLocalhost(part) &&
			!slices.ContainsFunc(s.Inventories, isSpelled) {
			for _, form := range formsOf(part) {
				s.texts.add(lowerASCII(form))
			}
		}
	}
}
