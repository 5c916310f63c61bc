package cmdline

import (
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/memo"
)

// toxSection is a section of tox.ini.
type toxSection struct {
	header string
	// keys holds the lines of each key, whose name has no underscores because tox accepts both spellings.
	keys map[string][]Word
}

var (
	toxSubstitution = memo.Regexp(`\\[{}]|\{(?:[^{}]|\{[^{}]*\})*\}`)
	toxCondition    = memo.Regexp(`^[\w!{},.-]+\s*:\s+`)
	toxComment      = memo.Regexp(`^[#;].*|\s#.*`)
	toxReference    = memo.Regexp(`\{\[[^\]]*\]commands|(?m)^base\s*=`)
)

func (r *reader) tox() {
	sections, key := []toxSection{{keys: map[string][]Word{}}}, ""
	base, sectionsWith := sections[0], map[string]int{}
	for _, line := range r.lines() {
		trimmed := unfold(line, "").trim().replace(toxComment(), func(Word) Word { return Word{} })
		switch keys := sections[len(sections)-1].keys; {
		case trimmed.Text == "":
		case line.Text[0] == ' ' || line.Text[0] == '\t':
			keys[key] = append(keys[key], trimmed)
		case trimmed.Text[0] == '[':
			if sections = append(sections, toxSection{trimmed.Text, map[string][]Word{}}); trimmed.Text == "[testenv]" {
				base = sections[len(sections)-1]
			}
		default:
			name, value, _ := trimmed.cut("=")
			key = strings.ReplaceAll(name.trim().Text, "_", "")
			keys[key] = []Word{value.trim()}
			sectionsWith[key]++
		}
	}
	borrows := toxReference().MatchString(r.text.Text)
	for _, section := range sections {
		// setting returns a key's value for the section's commands. It is uncertain if another environment may run
		// those commands with a value of its own.
		r.toxEnvironment(section, func(key string) (value Word, isCertain bool) {
			lines, isOwn := section.keys[key]
			if !isOwn {
				lines = base.keys[key]
			}
			isShared := borrows || !strings.HasPrefix(section.header, "[testenv:")
			var b builder
			for _, line := range lines {
				b.add(line, Word{}.StandFor("\n"))
			}
			return r.spend(Word{}, b.word().trim()), !isShared || sectionsWith[key] == min(len(lines), 1)
		})
	}
}

func (r *reader) toxEnvironment(section toxSection, setting func(key string) (Word, bool)) {
	sh := r.newShell([]string{r.dir}, noEnvironment, false)
	if dir, isCertain := setting("changedir"); !isCertain || toxCondition().MatchString(dir.Text) {
		sh.dirs = nil
	} else if dir.Text != "" {
		sh.dirs = enter(sh.dirs, sh.expandTox(dir))
	}
	setenv, isCertain := setting("setenv")
	for _, line := range setenv.Split("\n") {
		name, value, ok := line.cut("=")
		sh.isOpen = sh.isOpen || !ok && line.Text != "" // It names a file, or the variables of another section.
		name = name.trim()
		sh.vars[name.Text] = sh.expandTox(value.trim()).defaultIf(!isCertain || r.assignments(name.Text) > 1)
	}
	commands := slices.Concat(section.keys["commandspre"], section.keys["commands"], section.keys["commandspost"])
	for _, line := range commands {
		line = sh.expandTox(line.from(len(toxCondition().FindString(line.Text))).trimLeft("-!"))
		if words := splitArgs(line); len(words) > 0 { // tox starts each command without a shell.
			sh.start(invocation{line: line, words: words, dirs: sh.dirs, outer: sh.lookup})
		}
	}
}

func (s *shell) expandTox(text Word) Word {
	return text.replace(toxSubstitution(), func(written Word) Word {
		switch name := strings.ReplaceAll(strings.Trim(written.Text, "{}"), "_", ""); {
		case written.Text[0] == '\\':
			return written.from(1)
		case name == "toxinidir" || name == "toxroot":
			return written.standForPath(s.dir)
		case name == "changedir":
			return s.workingDir(written)
		case name == "envbindir":
			return written.StandFor(Unknown + "/bin")
		case name == "/":
			return written.Slice(1, 2)
		case strings.HasPrefix(name, "env:"):
			if value, ok := s.lookup(strings.Split(strings.Trim(written.Text, "{}"), ":")[1]); ok {
				return s.spend(written, value)
			}
		case strings.IndexAny(name, `"'`) == 0: // JSON, which tox leaves alone.
			return written
		}
		return written.unknown()
	})
}
