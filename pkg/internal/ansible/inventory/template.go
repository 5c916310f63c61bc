package inventory

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

// blank replaces each byte of a placeholder. A run of them is a valid name in both INI and YAML.
const (
	blank    = 'Z'
	blankRun = "ZZZ"
)

// template is a source whose placeholders are blanked out byte for byte, so that offsets stay correct.
type template struct {
	blanked *source.File
	// includes is set when another file, or a placeholder that is a whole name or the first line, may declare any
	// group.
	includes bool
}

// LoadTemplate reads a Terraform or Jinja template of an inventory. Every branch counts, and what holds a placeholder
// is left out. The only findings are those that no rendering could avoid.
func LoadTemplate(f *source.File, o Options) *Inventory {
	o.Snapshot = nil
	l := newLoader(&input{ctx: context.Background(), Options: o}, nil)
	l.template, l.recovering, l.Files = blankOut(f), true, []string{f.Path}
	if startsLikeYAML(l.template.blanked.Text) {
		l.readYAML(l.template.blanked)
		if len(l.groups) == 2 && len(l.hosts) == 0 && len(l.Findings) > 0 {
			l.skip(f.Path, diag.Unreadable, "a template that is not YAML until it is rendered")
		}
		l.Findings = nil
	} else {
		l.readINI(l.template.blanked)
		l.Findings = slices.DeleteFunc(l.Findings, func(f diag.Finding) bool {
			return f.Rule != RuleSyntax || !slices.Contains(groupKeys, f.Suggestion)
		})
	}
	l.checkUndeclared()
	l.reconcile()
	l.checkEmptyChildren()
	l.checkGroupNames()
	l.noteOmitted()
	l.rebase(f)
	return l.Inventory
}

// delimiters open and close the tags of Jinja and Terraform. A value leaves blanks, and a statement spaces.
var delimiters = []struct {
	open, close string
	fill        byte
}{{"{{", "}}", blank}, {"${", "}", blank}, {"{%", "%}", ' '}, {"%{", "}", ' '}, {"{#", "#}", ' '}}

func blankOut(f *source.File) *template {
	t, out := new(template), []byte(f.Text)
	for i := 0; i < len(out); i++ {
		if c := out[i]; c != '{' && c != '$' && c != '%' {
			continue
		}
		for _, d := range delimiters {
			if !strings.HasPrefix(f.Text[i:], d.open) {
				continue
			}
			tag := f.Text[i : i+tagLength(f.Text[i:], d.close)]
			t.includes = t.includes || d.open == "{%" && strings.HasPrefix(strings.TrimLeft(tag, "{%-+ "), "include")
			for j := range len(tag) {
				if d.fill == blank || tag[j] != '\n' && tag[j] != '\r' {
					out[i+j] = d.fill
				}
			}
			i += len(tag) - 1
			break
		}
	}
	t.blanked = source.NewFile(f.Path, string(out))
	t.includes = t.includes || strings.HasPrefix(firstLine(t.blanked.Text).text, blankRun)
	return t
}

// tagLength returns the length of the tag that text starts with. A tag that is never closed takes the rest.
func tagLength(text, closer string) int {
	depth := 0
	for i := 2; i < len(text); i++ {
		switch {
		case (depth == 0 || closer[0] != '}') && strings.HasPrefix(text[i:], closer):
			return i + len(closer)
		case text[i] == '{':
			depth++
		case text[i] == '}':
			depth--
		}
	}
	return len(text)
}

func (l *loader) isBlanked(text string) bool {
	return l.template != nil && strings.Contains(text, blankRun)
}

// addFamily records a group's name that has placeholders in it.
func (l *loader) addFamily(name string) {
	parts := strings.Split(name, blankRun)
	for i := 1; i < len(parts); i++ {
		parts[i] = strings.TrimLeft(parts[i], string(blank))
	}
	glob := strings.Join(parts, "*")
	for strings.Contains(glob, "**") {
		glob = strings.ReplaceAll(glob, "**", "*")
	}
	if glob == "*" {
		l.template.includes = true
		return
	}
	l.addFamilies(glob)
}

func (l *loader) addFamilies(globs ...string) {
	for _, glob := range globs {
		if !slices.Contains(l.Families, glob) {
			l.Families = append(l.Families, glob)
		}
	}
}

// mayBeGenerated reports whether a template's placeholders could declare a group.
func (l *loader) mayBeGenerated(name string) bool {
	return l.template != nil && (l.template.includes || slices.ContainsFunc(l.Families, func(glob string) bool {
		matches, _ := path.Match(glob, name)
		return matches
	}))
}

// knownHost returns the name that starts a host line with placeholders, or nothing if the name has one too.
func (r *iniReader) knownHost(line piece) piece {
	name := line.sub(0, strings.IndexAny(strings.ReplaceAll(line.text, "\t", " ")+" ", " "))
	if r.isBlanked(name.text) {
		return piece{}
	}
	return name
}

// rebase moves every span from the blanked text to the template itself, and drops the variables, which are unknown.
func (l *loader) rebase(f *source.File) {
	for i := range l.files {
		l.files[i] = f
	}
	for i := range l.hosts {
		l.hosts[i].lastAssignment = none
	}
	for _, g := range l.groups {
		g.vars = nil
		rebaseMentions(g.Mentions, f)
	}
	rebaseMentions(l.Commented, f)
	for i := range l.Findings {
		finding := &l.Findings[i]
		finding.Span.File = f
		for j := range finding.Related {
			finding.Related[j].Span.File = f
		}
		for j := 0; finding.Fix != nil && j < len(finding.Fix.Edits); j++ {
			finding.Fix.Edits[j].Span.File = f
		}
	}
}

func rebaseMentions(mentions []Mention, f *source.File) {
	for i := range mentions {
		mentions[i].Span.File = f
	}
}

// isInventoryTemplate requires an inventory's file name, or text that only inventories have, since many other templates
// also look like INI.
func isInventoryTemplate(f *source.File) bool {
	marked := slices.ContainsFunc([]string{
		":children]", ":vars]", "ansible_host=", "ansible_ssh_host=", "ansible_host:", " children:",
	},
		func(mark string) bool { return strings.Contains(f.Text, mark) })
	if !marked && firstLine(f.Text).text != "all:" && !IsNamedLikeInventory(f.Path) {
		return false
	}
	text := blankOut(f).blanked.Text
	if startsLikeYAML(text) {
		return startsWithGroup(text) || yamlShape(source.NewFile(f.Path, text)) == Static
	}
	return hasHeader(text) && (isINIShaped(text) ||
		strings.Contains(text, ":children]") && strings.HasPrefix(firstLine(text).text, "["))
}
