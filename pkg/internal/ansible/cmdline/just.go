package cmdline

import (
	"path/filepath"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/memo"
)

var (
	justImport        = memo.Regexp(`(?m)^(import\b|set +dotenv-)`)
	justExportAll     = memo.Regexp(`(?m)^set +export *(:= *true *)?$`)
	justAssignment    = memo.Regexp(`^(export\s+|set\s+|alias\s+)?([\w-]+)\s*:=\s*(?:['"]([^'"\\]*)['"]\s*(?:#.*)?$)?`)
	justHeader        = memo.Regexp(`^@?[\w-]+(?:[^:'"]|'[^']*'|"[^"]*")*:([^#]*)`)
	justName          = memo.Regexp(`[\w-]+`)
	justInterpolation = memo.Regexp(`\{\{\{\{|\{\{.*?\}\}`)
	justWorkingDir    = memo.Regexp(`working-directory\s*[:(]\s*['"]([^'"]*)`)
)

func (r *reader) justfile() {
	b := r.newBuildFile(".just", justImport().MatchString(r.text.Text))
	b.exportsAll = justExportAll().MatchString(r.text.Text)
	recipes, attributes := []recipe{{}}, ""
	for _, line := range r.lines() {
		at, header := justAssignment().FindStringSubmatchIndex(line.Text), justHeader().FindStringSubmatch(line.Text)
		switch {
		case strings.TrimSpace(line.Text) == "" || line.Text[0] == '#':
		case line.Text[0] == ' ' || line.Text[0] == '\t':
			recipes[len(recipes)-1].lines = append(recipes[len(recipes)-1].lines, line.trim())
		case line.Text[0] == '[':
			attributes += line.Text
		case at != nil:
			name, value := line.Text[at[4]:at[5]], line.unknown()
			if at[6] >= 0 {
				value = line.Slice(at[6], at[7])
			}
			if b.define(name, value, false); name == "working-directory" {
				b.dirs = enter(b.dirs, value)
			}
			b.exported[name] = strings.HasPrefix(line.Text, "export")
		case header != nil:
			needsOthers := strings.TrimSpace(header[1]) != ""
			recipes = append(recipes, recipe{header: attributes + line.Text, needsOthers: needsOthers})
			attributes = ""
		}
	}
	for _, recipe := range recipes[1:] {
		b.runJustRecipe(recipe)
	}
}

func (b *buildFile) runJustRecipe(r recipe) {
	isScript := len(r.lines) > 0 && strings.HasPrefix(r.lines[0].Text, "#!")
	if isScript && !shellShebang().MatchString(r.lines[0].Text) || strings.Contains(r.header, "[script") {
		return
	}
	dirs := b.dirs
	if match := justWorkingDir().FindStringSubmatch(r.header); match != nil {
		dirs = enter(dirs, Word{}.StandFor(match[1]))
	} else if strings.Contains(r.header, "no-cd") {
		dirs = nil
	}
	parameters := setOf(strings.Join(justName().FindAllString(r.header, -1), " "))
	for i, line := range r.lines {
		r.lines[i] = unfold(line, "").trimLeft("@-").replace(justInterpolation(), func(written Word) Word {
			name := strings.Trim(written.Text, "{} ")
			if value, ok := b.vars[name]; ok && !parameters[name] {
				return b.spend(written, value)
			} else if name == "source_directory()" ||
				name == "justfile_directory()" && filepath.Ext(b.file.Path) != ".just" {
				return written.standForPath(b.dir)
			}
			return written.unknown()
		})
	}
	b.runRecipe(r, dirs, isScript, func(value Word) Word { return value })
}
