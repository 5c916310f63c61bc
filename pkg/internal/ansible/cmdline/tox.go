package cmdline

import (
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/memo"
)

// toxSection holds the lines of each key of a section of tox.ini. Keys have no underscores, since tox takes both spellings.
type toxSection map[string][]Word

var (
	toxSubstitution = memo.Regexp(`\\[{}]|\{(?:[^{}]|\{[^{}]*\})*\}`)
	toxCondition    = memo.Regexp(`^[\w!{},.-]+\s*:\s+`)
)

func (r *reader) tox() {
	base := toxSection{}
	sections, section, key := []toxSection{base}, toxSection{}, ""
	for _, line := range r.lines() {
		trimmed := unfold(line, "").trim()
		switch {
		case trimmed.Text == "" || trimmed.Text[0] == '#' || trimmed.Text[0] == ';':
		case line.Text[0] == ' ' || line.Text[0] == '\t':
			section[key] = append(section[key], trimmed)
		case trimmed.Text == "[testenv]":
			section = base
		case trimmed.Text[0] == '[':
			section = toxSection{}
			sections = append(sections, section)
		default:
			name, value, _ := trimmed.cut("=")
			key = strings.ReplaceAll(name.trim().Text, "_", "")
			if section[key] = []Word{}; value.trim().Text != "" {
				section[key] = []Word{value.trim()}
			}
		}
	}
	for _, section := range sections {
		r.toxEnvironment(section, base)
	}
}

func (r *reader) toxEnvironment(section, base toxSection) {
	setting := func(key string) []Word {
		if lines, ok := section[key]; ok {
			return lines
		}
		return base[key]
	}
	dirs, vars, isOpen := []string{r.dir}, map[string]Word{}, false
	substitute := func(line Word) Word {
		return replace(line, toxSubstitution(), func(w Word) Word { return r.spend(w, r.toxValue(w, dirs, vars)) })
	}
	for _, line := range setting("changedir") {
		if dirs = enter(dirs, substitute(line)); toxCondition().MatchString(line.Text) {
			dirs = nil
		}
	}
	for _, line := range setting("setenv") {
		if r.budget -= len(line.Text); r.budget < 0 {
			return
		}
		condition := toxCondition().FindString(line.Text)
		name, value, ok := line.from(len(condition)).cut("=")
		if value = substitute(value.trim()); condition != "" {
			value = value.unknown()
		}
		if earlier, isSet := vars[name.trim().Text]; !isSet || earlier.IsLiteral() {
			vars[name.trim().Text] = value
		}
		isOpen = isOpen || !ok
	}
	var lines []Word
	for _, key := range []string{"commandspre", "commands", "commandspost"} {
		for _, line := range section[key] {
			lines = append(lines, withoutPrefix(substitute(line.from(len(toxCondition().FindString(line.Text)))), "-!"))
		}
	}
	runRecipe(func() *shell {
		sh := r.newShell(dirs)
		sh.inherited = func(name string) (Word, bool) {
			value, ok := vars[name]
			return value, ok
		}
		if isOpen {
			sh.sourced++
		}
		return sh
	}, lines, false, false)
}

func (r *reader) toxValue(written Word, dirs []string, vars map[string]Word) Word {
	if written.Text[0] == '\\' {
		return written.from(1)
	}
	switch name := written.Text[1 : len(written.Text)-1]; {
	case name == "toxinidir" || name == "tox_root":
		return written.standForPath(r.dir)
	case (name == "changedir" || name == "change_dir") && len(dirs) == 1:
		return written.standForPath(dirs[0])
	case name == "/":
		return written.Slice(1, 2)
	case strings.HasPrefix(name, "env:"):
		name, _, _ = strings.Cut(name[len("env:"):], ":")
		if value, ok := vars[name]; ok {
			return value
		}
	case strings.HasPrefix(name, `"`) || strings.HasPrefix(name, "'"): // JSON, which tox leaves alone.
		return written
	}
	return written.unknown()
}
