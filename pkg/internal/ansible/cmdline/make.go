package cmdline

import (
	"path/filepath"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/memo"
)

// makefile is the variables and recipes of a Makefile.
type makefile struct {
	*reader
	dirs       []string
	vars       map[string]*makeVariable
	exported   map[string]bool
	exportsAll bool
	includes   bool
	oneShell   bool
	recipes    []recipe
	depth      int
}

type makeVariable struct {
	value Word
	// expanded is set once value holds no more references.
	expanded bool
}

type recipe struct {
	lines []Word
	// needsOthers is set when other recipes run first.
	needsOthers bool
}

var (
	makeAssignment = memo.Regexp(`^((?:(?:export|override|private)\s+)*)([^\s:#=?+!]+)\s*(:{1,3}=|[?+!]?=)\s*`)
	makeComment    = memo.Regexp(`(?s)(^|[^\\])#.*`)
)

func (r *reader) makefile() {
	m := &makefile{reader: r, dirs: []string{r.dir}, vars: map[string]*makeVariable{}, exported: map[string]bool{}}
	if filepath.Ext(r.file.Path) == ".mk" {
		m.dirs, m.includes = r.callers(), true
	}
	m.parse()
	for _, recipe := range m.recipes {
		start := func() *shell {
			sh := r.newShell(m.dirs)
			sh.inherited = m.environment
			if m.includes {
				sh.sourced++
			}
			return sh
		}
		lines := make([]Word, len(recipe.lines))
		for i, line := range recipe.lines {
			lines[i] = withoutPrefix(m.expand(line), "@-+")
		}
		runRecipe(start, lines, m.oneShell, recipe.needsOthers)
	}
}

// runRecipe follows lines in a shell each, or all in one.
func runRecipe(start func() *shell, lines []Word, oneShell, afterOthers bool) {
	if oneShell {
		lines = []Word{joinLines(lines)}
	}
	for _, line := range lines {
		sh := start()
		sh.afterOthers = afterOthers
		sh.run(line)
		afterOthers = sh.afterOthers
	}
}

func joinLines(lines []Word) Word {
	var b builder
	for _, line := range lines {
		b.add(line)
		b.add(Word{}.StandFor("\n"))
	}
	return b.word()
}

func withoutPrefix(line Word, marks string) Word {
	return line.from(len(line.Text) - len(strings.TrimLeft(line.Text, marks+blanks)))
}

func (m *makefile) parse() {
	inRule, inDefine, conditions := false, false, 0
	for _, line := range m.lines() {
		if strings.HasPrefix(line.Text, "\t") && inRule && !inDefine {
			last := &m.recipes[len(m.recipes)-1]
			last.lines = append(last.lines, line)
			continue
		}
		line = unfold(line, " ")
		if at := makeComment().FindStringSubmatchIndex(line.Text); at != nil {
			line = line.Slice(0, at[3])
		}
		line = line.trim()
		words := strings.Fields(line.Text)
		switch {
		case len(words) == 0:
		case inDefine:
			inDefine = words[0] != "endef"
		case words[0] == "define" && len(words) > 1:
			inDefine, m.vars[words[1]] = true, &makeVariable{line.unknown(), true}
		case strings.HasPrefix(words[0], "ifeq"), strings.HasPrefix(words[0], "ifneq"), words[0] == "ifdef", words[0] == "ifndef":
			conditions++
		case words[0] == "else":
		case words[0] == "endif":
			conditions--
		case m.assign(line, conditions > 0, false):
			inRule = false
		case words[0] == "include", words[0] == "-include", words[0] == "sinclude":
			m.includes = true
		case words[0] == "export":
			m.exportsAll = m.exportsAll || len(words) == 1
			for _, name := range words[1:] {
				m.exported[name] = true
			}
		default:
			inRule = m.rule(line)
		}
	}
}

// assign takes a line that sets a variable. One that gets a second value, or one for some targets only, is unknown.
func (m *makefile) assign(line Word, conditional, forTarget bool) bool {
	at := makeAssignment().FindStringSubmatchIndex(line.Text)
	if at == nil {
		return false
	}
	name, operator, value := line.Text[at[4]:at[5]], line.Text[at[6]:at[7]], line.from(at[1])
	m.exported[name] = m.exported[name] || strings.Contains(line.Text[:at[3]], "export")
	switch isDefault := operator == "?=" || conditional; {
	case m.vars[name] != nil, forTarget, operator == "+=", operator == "!=", value.Text == "":
		value = line.unknown() // An empty value is there to be given on the command line.
	case isDefault:
		value = value.asDefault()
	}
	m.vars[name] = &makeVariable{value: value}
	return true
}

// rule takes a line that may start a recipe, and tells whether it does.
func (m *makefile) rule(line Word) bool {
	targets, rest, ok := line.cut(":")
	if !ok || m.assign(rest.trim(), false, true) {
		return false
	}
	prerequisites, inline, hasInline := rest.cut(";")
	for target := range strings.FieldsSeq(targets.Text) {
		m.oneShell = m.oneShell || target == ".ONESHELL"
		m.exportsAll = m.exportsAll || target == ".EXPORT_ALL_VARIABLES"
	}
	next := recipe{needsOthers: strings.Trim(prerequisites.Text, ":"+blanks) != ""}
	if hasInline {
		next.lines = []Word{inline}
	}
	if strings.ContainsAny(targets.Text, "./") { // Other targets are nearly always the names of jobs, not of files.
		m.writes.name(targets, targets.Text)
	}
	m.recipes = append(m.recipes, next)
	return true
}

func (m *makefile) environment(name string) (Word, bool) {
	if m.vars[name] == nil || !m.exportsAll && !m.exported[name] {
		return Word{}, false
	}
	return m.value(name, Word{}), true
}

// expand replaces each $X, $(X) and ${X}. A function is unknown.
func (m *makefile) expand(text Word) Word {
	var b builder
	for {
		start := strings.IndexByte(text.Text, '$')
		if start < 0 || start == len(text.Text)-1 {
			b.add(text)
			return b.word()
		}
		end := referenceEnd(text.Text, start)
		reference := text.Slice(start, end)
		b.add(text.Slice(0, start))
		if reference.Text == "$$" {
			b.add(reference.from(1))
		} else {
			name := strings.Trim(reference.Text[1:], "(){}")
			b.add(m.spend(reference, m.value(name, reference)))
		}
		text = text.from(end)
	}
}

// referenceEnd returns the offset just past the reference whose $ is at start.
func referenceEnd(text string, start int) int {
	open := text[start+1]
	if open != '(' && open != '{' {
		return start + 2
	}
	closer, depth := map[byte]byte{'(': ')', '{': '}'}[open], 0
	for i := start + 1; i < len(text); i++ {
		switch text[i] {
		case open:
			depth++
		case closer:
			if depth--; depth == 0 {
				return i + 1
			}
		}
	}
	return len(text)
}

func (m *makefile) value(name string, reference Word) Word {
	v := m.vars[name]
	switch {
	case v == nil && len(m.dirs) == 1 && (name == "CURDIR" || name == "PWD" || name == "shell pwd"):
		return reference.standForPath(m.dirs[0])
	case v == nil || m.depth >= maxDepth:
		return reference.unknown()
	case !v.expanded:
		written := v.value
		v.value, v.expanded = written.unknown(), true // That is its value if it refers to itself.
		m.depth++
		if v.value = m.expand(written); written.IsDefault() {
			v.value = v.value.asDefault()
		}
		m.depth--
	}
	return v.value
}
