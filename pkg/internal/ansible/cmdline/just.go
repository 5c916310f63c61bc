package cmdline

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/memo"
)

// justfile is the variables and settings of a justfile.
type justfile struct {
	*reader
	dirs       []string
	vars       map[string]Word
	exported   map[string]bool
	exportsAll bool
	// loadsMore is set when a .env file or another justfile may set variables.
	loadsMore bool
}

type justRecipe struct {
	recipe
	parameters []string
	attributes []Word
}

var (
	justAssignment    = memo.Regexp(`^(export\s+|set\s+|alias\s+)?([\w-]+)\s*:=\s*`)
	justString        = memo.Regexp(`^(?:'([^']*)'|"([^"\\]*)")\s*(?:#.*)?$`)
	justHeader        = memo.Regexp(`^@?[\w-]+((?:[^:'"]|'[^']*'|"[^"]*")*):([^#]*)`)
	justName          = memo.Regexp(`[\w-]+`)
	justInterpolation = memo.Regexp(`\{\{\{\{|\{\{.*?\}\}`)
	justWorkingDir    = memo.Regexp(`working-directory\s*[:(]\s*['"]([^'"]*)`)
)

func (r *reader) justfile() {
	j := &justfile{reader: r, dirs: []string{r.dir}, vars: map[string]Word{}, exported: map[string]bool{}}
	if filepath.Ext(r.file.Path) == ".just" {
		j.dirs, j.loadsMore = r.callers(), true
	}
	var recipes []justRecipe
	var attributes []Word
	for _, line := range r.lines() {
		switch header := justHeader().FindStringSubmatch(line.Text); {
		case strings.TrimSpace(line.Text) == "" || line.Text[0] == '#':
		case line.Text[0] == ' ' || line.Text[0] == '\t':
			if len(recipes) > 0 {
				last := &recipes[len(recipes)-1]
				last.lines = append(last.lines, line)
			}
		case line.Text[0] == '[':
			attributes = append(attributes, line)
		case j.setting(line):
			attributes = nil
		case header != nil:
			needsOthers := strings.TrimSpace(header[2]) != ""
			recipes = append(recipes, justRecipe{recipe{needsOthers: needsOthers}, justName().FindAllString(header[1], -1), attributes})
			attributes = nil
		}
	}
	for _, recipe := range recipes {
		j.follow(recipe)
	}
}

// setting takes a line that sets a variable or an option, or loads another file.
func (j *justfile) setting(line Word) bool {
	words := strings.Fields(line.Text)
	if words[0] == "set" && len(words) > 1 && !strings.HasSuffix(line.Text, "false") {
		j.loadsMore = j.loadsMore || strings.HasPrefix(words[1], "dotenv-")
		j.exportsAll = j.exportsAll || words[1] == "export"
	}
	j.loadsMore = j.loadsMore || strings.TrimSuffix(words[0], "?") == "import"
	at := justAssignment().FindStringSubmatchIndex(line.Text)
	if at == nil {
		return false
	}
	name, written := line.Text[at[4]:at[5]], line.from(at[1])
	value := written.unknown()
	if in := justString().FindStringSubmatchIndex(written.Text); in != nil && max(in[3], in[5]) > 1 {
		value = written.Slice(1, max(in[3], in[5]))
	}
	switch {
	case words[0] == "set" && name == "working-directory":
		j.dirs = enter(j.dirs, value)
	case words[0] != "set" && words[0] != "alias":
		j.vars[name], j.exported[name] = value, words[0] == "export"
	}
	return true
}

func (j *justfile) follow(recipe justRecipe) {
	if len(recipe.lines) == 0 {
		return
	}
	dirs := j.dirs
	for _, attribute := range recipe.attributes {
		if at := justWorkingDir().FindStringSubmatchIndex(attribute.Text); at != nil {
			dirs = enter(dirs, attribute.Slice(at[2], at[3]))
		} else if strings.Contains(attribute.Text, "no-cd") {
			dirs = nil
		} else if strings.HasPrefix(attribute.Text, "[script") {
			return
		}
	}
	first := recipe.lines[0].trim().Text
	isScript := strings.HasPrefix(first, "#!")
	if isScript && !shellShebang().MatchString(first) {
		return
	}
	indentation := len(recipe.lines[0].Text) - len(strings.TrimLeft(recipe.lines[0].Text, blanks))
	lines := make([]Word, len(recipe.lines))
	for i, line := range recipe.lines {
		line = line.from(min(indentation, len(line.Text)-len(strings.TrimLeft(line.Text, blanks))))
		if lines[i] = replace(line, justInterpolation(), func(w Word) Word { return j.interpolate(w, recipe.parameters) }); !isScript {
			lines[i] = withoutPrefix(unfold(lines[i], ""), "@-")
		}
	}
	runRecipe(func() *shell {
		sh := j.newShell(dirs)
		sh.inherited = func(name string) (Word, bool) {
			if slices.Contains(recipe.parameters, name) {
				return Word{}.unknown(), true
			}
			value, ok := j.vars[name]
			return value, ok && (j.exportsAll || j.exported[name])
		}
		if j.loadsMore {
			sh.sourced++
		}
		return sh
	}, lines, isScript, recipe.needsOthers)
}

func (j *justfile) interpolate(written Word, parameters []string) Word {
	if written.Text == "{{{{" {
		return written.from(2)
	}
	name := strings.TrimSpace(written.Text[2 : len(written.Text)-2])
	if value, ok := j.vars[name]; ok && !slices.Contains(parameters, name) {
		return j.spend(written, value)
	}
	if name == "source_directory()" || name == "justfile_directory()" && filepath.Ext(j.file.Path) != ".just" {
		return written.standForPath(j.dir)
	}
	return written.unknown()
}
