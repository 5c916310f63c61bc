package names

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/pattern"
	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/workspace/convention"
)

var (
	iniSection = memo.Regexp(`^\[([\w.-]+)(?::children|:vars)?\]$`)
	yamlGroup  = memo.Regexp(`^([\w.-]+):$`)
	// namedGroup is a name in quotes, in brackets or in bold, or one that stands beside the word "group".
	namedGroup      = memo.Regexp("[`'\"\\[*]([\\w.-]+(?:_\\*|<\\w+>)|[\\w.-]+)(?::children)?[`'\"\\]*]|([\\w.-]+) (?:host |inventory )?[Gg]roup\\b(?: (?:called |named )?([\\w-]+))?")
	placeholderPart = memo.Regexp(`<\w+>`)
	speaksOf        = memo.Regexp(`(?i)\b(groups?|inventory)([\s,:;)]|\.(\s|$)|$)`)
)

// offers are the groups that a project offers to its users, and the families of them such as service_*.
type offers struct {
	places   map[string][]source.Span
	families []string
}

func (o *offers) add(name string, at source.Span) {
	if name = placeholderPart().ReplaceAllString(name, "*"); strings.Contains(name, "*") && o.places[name] == nil {
		if !playbook.IsSpecific(name) {
			return
		}
		o.families = append(o.families, name)
	}
	o.places[name] = append(o.places[name], at)
}

// offerOf returns a place that offers a group. A role's own pages speak only for what that role does with it.
func (p *Project) offerOf(name string) (source.Span, bool) {
	o := p.offers()
	places := slices.Clip(o.places[name])
	for _, glob := range o.families {
		if pattern.Glob(glob, name) {
			places = append(places, o.places[glob]...)
		}
	}
	for _, at := range places {
		role := p.Workspace.RoleAround(at.Path())
		if role == "" || !slices.ContainsFunc(p.Code.Groups.Of(name), func(use *playbook.Use) bool { return !source.Within(role, use.Span.Path()) }) {
			return at, true
		}
	}
	return source.Span{}, false
}

// findOffers reads the project's manual, its comments, and the names of the samples in its group_vars.
func (p *Project) findOffers() *offers {
	o := &offers{places: map[string][]source.Span{}}
	for _, folder := range p.VarsFolders {
		entries, _ := p.Tree().List(folder.Path)
		for _, entry := range entries {
			if name := convention.SampleVarsName(entry.Name); name != "" && !folder.ForHosts {
				o.add(name, source.NameOf(filepath.Join(folder.Path, entry.Name)))
			}
		}
	}
	paths := p.Workspace.Manuals()
	for _, inv := range p.AllInventories() {
		paths = append(paths, inv.Files...)
	}
	for _, file := range p.Files {
		paths = append(paths, file.Path)
	}
	for _, found := range memo.Parallel(paths, func(path string) []source.Span {
		file, err := p.Tree().Read(path)
		if err != nil {
			return nil
		}
		return source.Parsed(file, offersKey{}, offersOf)
	}) {
		for _, at := range found {
			o.add(at.Text(), at)
		}
	}
	return o
}

// offersKey keeps a file's offers with it, from one check to the next.
type offersKey struct{}

func offersOf(file *source.File) []source.Span {
	isManual := convention.IsManual(filepath.Base(file.Path))
	if !isManual && !strings.ContainsAny(file.Text, "#;") {
		return nil
	}
	return offersIn(proseOf(file, isManual))
}

// proseOf returns the lines of a manual, or the comments of any other file, without their marks. Other lines are empty.
func proseOf(file *source.File, isManual bool) []source.Span {
	var prose []source.Span
	start := 0
	for line := range strings.Lines(file.Text) {
		text := strings.TrimLeft(line, " \t")
		if !isManual && !strings.HasPrefix(text, "#") && !strings.HasPrefix(text, ";") && !strings.HasPrefix(text, "{#") {
			_, text, _ = strings.Cut(text, " # ")
		}
		text = strings.TrimLeft(text, "{#;> \t")
		if from := start + len(line) - len(text); text != "" || len(prose) > 0 && prose[len(prose)-1].Text() != "" {
			prose = append(prose, file.Span(from, from+len(strings.TrimSpace(text))))
		}
		start += len(line)
	}
	return prose
}

// offersIn returns the groups that prose shows as a part of an inventory, or tells the reader how to use.
func offersIn(prose []source.Span) (names []source.Span) {
	text := func(i int) string {
		if i < 0 || i >= len(prose) {
			return ""
		}
		return prose[i].Text()
	}
	add := func(line source.Span, form *regexp.Regexp) {
		for _, at := range form.FindAllStringSubmatchIndex(line.Text(), -1) {
			for i := 2; i < len(at); i += 2 {
				if at[i] >= 0 {
					names = append(names, line.File.Span(line.Start+at[i], line.Start+at[i+1]))
				}
			}
		}
	}
	for i, line := range prose {
		switch this := line.Text(); {
		case strings.HasPrefix(this, "[") && iniSection().MatchString(this):
			add(line, iniSection())
		case strings.HasSuffix(this, ":") && (text(i+1) == "hosts:" || text(i+1) == "children:"):
			add(line, yamlGroup())
		case strings.Contains(this, "roup") || strings.Contains(this, "nventory"):
			// A sentence may be wrapped.
			if speaksOf().MatchString(this) && convention.IsInvitation(text(i-1)+" "+this+" "+text(i+1)) {
				for _, near := range prose[max(i-1, 0):min(i+2, len(prose))] {
					add(near, namedGroup())
				}
			}
		}
	}
	return names
}
