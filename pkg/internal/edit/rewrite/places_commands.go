package rewrite

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/cmdline"
	"github.com/invcheck/invcheck/pkg/internal/ansible/pattern"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/release"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/workspace/convention"
	"github.com/invcheck/invcheck/pkg/internal/workspace/discover"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// inCommands finds the names in --limit, in the pattern of an ad hoc command, and in the values of -e that code reads
// as groups.
func (f *finder) inCommands() {
	commands := slices.DeleteFunc(f.w.Commands(), f.isForAnotherProject)
	isKnown := map[source.Span]bool{}
	for _, c := range f.w.Commands() {
		isKnown[c.Span] = true
	}
	for _, text := range f.texts { // Those that run nothing today, as with --syntax-check, name the group all the same.
		if cmdline.MayHold(text.Path) && source.Within(f.w.Root, text.Path) && source.Dir(text.Path) != f.hooksDir &&
			!isUnder(f.rel(text.Path), convention.MayBeCacheFolder) {
			more, _ := cmdline.Read(text.File, f.w.Top())
			for _, c := range more {
				if !isKnown[c.Span] {
					commands = append(commands, discover.Command{Command: c})
				}
			}
		}
	}
	for _, c := range commands {
		f.inCommand(c)
	}
}

func (f *finder) inCommand(c discover.Command) {
	r := f.w.ConfigAt(f.w.StartDir(filepath.Dir(c.Span.Path()))).Release
	limit, err := cmdline.LimitTerms(r, f.w.Tree, c.Dir, c.Limit)
	if err != nil {
		limit = c.Limit.Terms(r)
	}
	if c.Program == cmdline.AdHoc && c.Pattern.Text == "" { // Its pattern is among the arguments that are not known.
		f.untraced = append(f.untraced, c.Span)
	}
	for _, term := range slices.Concat(c.Pattern.Terms(r), limit, f.termsInExtraVars(r, c.ExtraVars)) {
		f.inTerm(c, term)
	}
}

func (f *finder) isForAnotherProject(c discover.Command) bool {
	isOurs := func(path string) bool { return path != "" && source.Within(f.w.Root, path) }
	if len(c.Sources) > 0 {
		return !slices.ContainsFunc(c.Sources, isOurs) && f.inventoryOf(c) == nil
	}
	return !isOurs(c.Span.Path()) && !isOurs(c.Dir) && !slices.ContainsFunc(c.Playbooks, func(word cmdline.Word) bool {
		path, _ := word.Path(c.Dir)
		return isOurs(path)
	})
}

func (f *finder) inventoryOf(c discover.Command) *project.Inventory {
	for _, inv := range f.Inventories {
		if len(c.Sources) > 0 && slices.Equal(inv.Sources, c.Sources) {
			return inv
		}
	}
	return nil
}

var assignment = memo.Regexp(`(?:^|\s)(\w+)=['"]?([^\s'"]+)|"(\w+)"\s*:\s*"([^"]+)`)

func (f *finder) termsInExtraVars(r release.Release, words []cmdline.Word) (terms []cmdline.Term) {
	for _, word := range words {
		for _, at := range assignment().FindAllStringSubmatchIndex(word.Text, -1) {
			if at[2] < 0 {
				at = at[4:]
			}
			if f.groupVariables[word.Text[at[2]:at[3]]] {
				terms = append(terms, word.Slice(at[4], at[5]).Terms(r)...)
			}
		}
	}
	return terms
}

func (f *finder) inTerm(c discover.Command, term cmdline.Term) {
	place := Place{Kind: CommandPlace, Span: term.Word.Span(), Group: true, Host: true, RunsOn: f.inventoryOf(c)}
	if place.Span.File == nil {
		place.Span = c.Span
	}
	switch glob := strings.ReplaceAll(term.Name, cmdline.Unknown, "*"); {
	case glob != term.Name && strings.Trim(glob, "*") == "", strings.HasPrefix(term.Name, "@"):
		f.untraced = append(f.untraced, c.Span) // A limit's file that is absent is made later.
		return
	case glob != term.Name:
		place.Kind, term.Name = BuiltPlace, glob
	case !term.IsLiteral():
		place.Kind = MatchPlace
	case place.Span.Text() != term.Name:
		place.Kind = BuiltPlace
	}
	for _, name := range f.matching(pattern.Term{Name: term.Name}) {
		if place.Name = name; place.Kind == CommandPlace {
			place.SharedWith = otherUseOfVariable(place.Span)
			place.Group, place.Host = termMeaning(f.Inventories, name)
			if place.RunsOn != nil {
				place.Group, place.Host = termMeaning([]*project.Inventory{place.RunsOn}, name)
			}
		}
		f.add(place)
	}
}

var (
	// beforeTerm is how the text before a term of a command ends.
	beforeTerm = memo.Regexp(`(?:--lim\w*|\s-[a-zA-Z]*l|\bansible|(?:\s-e|--extra-vars)[\s='"]+\w+)` +
		`[\s=\\]*(?:\S*[:,&!])?['"]?(?:\$\{\w+:?-)?$`)
	// assigned is the variable that a line of a script, a Makefile or CI sets.
	assigned = memo.Regexp(`^\s*(?:(?:-|export|local|readonly|override|for)\s+)?(\w+)(?:\s*[:?+]?=|:\s|\s+in\s)`)
	// harmless is how the text before a variable ends where its value changes nothing.
	harmless = memo.Regexp(`(?:\b(?:echo|printf)\s[^;|&>]*|#.*|\bname:.*|` +
		`\s-[nz]\s+"?|\$\(if\s+|\bif(?:n?def|n?eq)\b.*)$`)
)

// otherUseOfVariable returns where the variable that gives a command its term is read as something else, as in
// inventory/$APP.
func otherUseOfVariable(term source.Span) source.Span {
	variable := assigned().FindStringSubmatch(lineBefore(term))
	if variable == nil || beforeTerm().MatchString(lineBefore(term)) {
		return source.Span{}
	}
	reads := regexp.MustCompile(`(?:\$[({]?|\$?\{\{\s*(?:\w+\.)*|\{env:)` + variable[1] + `\b`)
	for _, at := range reads.FindAllStringIndex(term.File.Text, -1) {
		read := term.File.Span(at[0], at[1])
		before := lineBefore(read)
		if read.From().Line != term.From().Line && !beforeTerm().MatchString(before) &&
			!harmless().MatchString(before) {
			return read
		}
	}
	return source.Span{}
}
