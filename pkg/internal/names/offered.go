package names

import (
	"cmp"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/convention"
	"github.com/invcheck/invcheck/pkg/internal/memo"
	"github.com/invcheck/invcheck/pkg/internal/source"
)

var (
	iniSection = regexp.MustCompile(`^\[([\w.-]+)(?::children|:vars)?\]$`)
	yamlGroup  = regexp.MustCompile(`^([\w.-]+):$`)
	// namedGroup is a name in quotes, in brackets or in bold, or one that stands beside the word "group".
	namedGroup = regexp.MustCompile("[`'\"\\[*]([\\w.-]+)(?::children)?[`'\"\\]*]|([\\w.-]+) (?:host |inventory )?[Gg]roup\\b(?: (?:called |named )?([\\w-]+))?")
	speaksOf   = regexp.MustCompile(`(?i)\b(groups?|inventory)([\s,:;)]|\.(\s|$)|$)`)
)

// findOffers returns the groups that the project offers to its users, each with a place: in its manual, in a comment,
// or by a sample of its group_vars.
func (p *Project) findOffers() map[string]source.Span {
	offers := map[string]source.Span{}
	for _, folder := range p.VarsFolders {
		entries, _ := p.Tree().List(folder.Path)
		for _, entry := range entries {
			if name := convention.SampleVarsName(entry.Name); name != "" && !folder.ForHosts {
				offers[name] = source.NameOf(filepath.Join(folder.Path, entry.Name))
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
		return offersIn(proseOf(file, convention.IsManual(filepath.Base(path))))
	}) {
		for _, at := range found {
			offers[at.Text()] = cmp.Or(offers[at.Text()], at)
		}
	}
	return offers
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
func offersIn(prose []source.Span) (offers []source.Span) {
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
					offers = append(offers, line.File.Span(line.Start+at[i], line.Start+at[i+1]))
				}
			}
		}
	}
	for i, line := range prose {
		switch this := line.Text(); {
		case strings.HasPrefix(this, "[") && iniSection.MatchString(this):
			add(line, iniSection)
		case strings.HasSuffix(this, ":") && (text(i+1) == "hosts:" || text(i+1) == "children:"):
			add(line, yamlGroup)
		case strings.Contains(this, "roup") || strings.Contains(this, "nventory"):
			// A sentence may be wrapped.
			if speaksOf.MatchString(this) && convention.IsInvitation(text(i-1)+" "+this+" "+text(i+1)) {
				for _, near := range prose[max(i-1, 0):min(i+2, len(prose))] {
					add(near, namedGroup)
				}
			}
		}
	}
	return offers
}
