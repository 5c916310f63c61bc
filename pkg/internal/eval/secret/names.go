package secret

import (
	"context"
	"encoding/json"
	"html"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// Names masks the secrets from which code or an inventory plugin makes the name of a group or a host. Such a name has
// lost its origin by the time it is printed, so it is found by its text. The zero Names masks nothing.
type Names struct{ texts textSet }

// NamesIn finds the secrets that become names in some projects, except a name that only a task's flow.Route has.
func NamesIn(projects []*project.Project) Names { return findNames(projects, false) }

// NamesInRoutes is like NamesIn, for output that may show where tasks run. That takes longer.
func NamesInRoutes(projects []*project.Project) Names { return findNames(projects, true) }

func findNames(projects []*project.Project, followsRoutes bool) Names {
	names, cache := Names{newTextSet()}, new(nameCache)
	for _, p := range projects {
		s := &nameSearch{
			Project: p, nameCache: cache, values: p.Values(), followsRoutes: followsRoutes,
			found: map[nameRead]secrecy{}, loops: map[loopVariable][]string{},
			secrets: newTextSet(), around: newTextSet(), keys: newTextSet(), computed: map[string]bool{},
		}
		if s.search(); len(s.secrets.texts)+len(s.keys.texts) > 0 {
			names.addUnspelled(s)
		}
	}
	return names
}

// addUnspelled adds what a search found, except what the project spells out in a name or a path, since that is no
// secret. A name around a secret is masked whole if nothing in it is masked otherwise.
func (n Names) addUnspelled(s *nameSearch) {
	spelled := lowerASCII(strings.Join(spelledIn(s.Project), " "))
	s.addWholeNames(spelled)
	add := func(found textSet, isMasked func(string) bool) {
		forms := newTextSet()
		for _, text := range found.missingFrom(spelled) {
			for _, form := range formsOf(text) {
				if form = lowerASCII(form); !everyday().MatchString(form) && !isMasked(form) {
					forms.add(form)
				}
			}
		}
		for _, form := range forms.missingFrom(spelled) {
			n.texts.add(form)
		}
	}
	add(s.secrets, func(string) bool { return false })
	add(s.around, n.texts.foundIn)
}

// addWholeNames counts as a secret each computed name that holds a key of a secret mapping. A key alone does not count,
// since it may be a word such as "name". If the search is incomplete, every computed name counts.
func (s *nameSearch) addWholeNames(spelled string) {
	keys := newTextSet()
	for _, key := range s.keys.missingFrom(spelled) {
		keys.add(key)
		keys.add(inventory.SafeName(key))
	}
	if len(keys.texts) == 0 && !s.isIncomplete {
		return
	}
	for _, name := range s.namesInRuns() {
		if name = lowerASCII(name); s.isIncomplete || keys.isInside(name) {
			s.secrets.add(name)
		}
	}
}

// namesInRuns returns the names of the groups and hosts that a project's runs have, make or ask for.
func (s *nameSearch) namesInRuns() (names []string) {
	for _, inv := range s.Inventories {
		names = append(names, inv.GroupNames()...)
	}
	ctx := context.Background()
	for _, run := range flow.NewFollower(s.Project).FollowAll(ctx) {
		names = append(append(names, run.Made()...), run.AddedHosts()...)
		for _, failure := range run.Failures {
			names = append(names, failure.Group)
		}
		for _, play := range run.Plays {
			for _, term := range play.Terms {
				names = append(names, term.Name)
			}
			if !s.followsRoutes {
				continue
			}
			for _, route := range play.Routes(ctx) {
				names = append(names, lists.Map(route.Targets, func(t flow.Target) string { return t.Host })...)
			}
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}

// everyday is a small number or a little punctuation, which would be masked in every count, line number and path.
var everyday = memo.Regexp(`^(\d{1,3}|[^\pL\pN]{0,5})$`)

// spelledIn returns the names of groups and hosts that a project writes out, and the paths of its files.
func spelledIn(p *project.Project) []string {
	spelled := append(inventory.LocalNames(), inventory.All, inventory.Ungrouped)
	isWritten := func(m inventory.Mention) bool { return m.Kind != inventory.Computed }
	for _, inv := range p.Inventories {
		spelled = append(append(spelled, inv.HostNames()...), source.RelAll(p.Dir, inv.Files)...)
		for _, group := range inv.Groups() {
			if slices.ContainsFunc(group.Mentions, isWritten) {
				spelled = append(spelled, group.Name)
			}
		}
	}
	for _, file := range p.Files {
		if filepath.IsAbs(file.Path) {
			spelled = append(spelled, source.Rel(p.Dir, file.Path))
		}
		for _, use := range file.Uses {
			if use.Var == "" && use.Span.Text() == use.Name {
				spelled = append(spelled, use.Name)
			}
		}
	}
	return spelled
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
	masked.Grow(len(text))
	for lower, i := lowerASCII(text), 0; i < len(text); {
		if length := n.texts.longestAt(lower, i); length > 0 {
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
