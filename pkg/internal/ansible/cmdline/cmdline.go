// Package cmdline reads the arguments of ansible-playbook and ansible, and finds such commands in shell scripts,
// Makefiles, justfiles, tox.ini, GitHub workflows and GitLab CI. It runs nothing, and reads no other file.
package cmdline

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

// maxSize is the most bytes that a file of commands, or the text that one of its variables stands for, may hold.
const maxSize = 256 << 10

// Command is one call of ansible-playbook or ansible.
type Command struct {
	// Args have the sources in ANSIBLE_INVENTORY as their Inventories, if there is no -i.
	Args
	// Span is the program's name.
	Span source.Span
	// Refused is why today's Ansible would not take the arguments, or nil.
	Refused error
	// Dirs are the folders in which it may be started, likeliest first. A script does not say where it is called from,
	// so that is its own folder or one above it. With none, the folder cannot be told.
	Dirs []string
	// Config is the value of ANSIBLE_CONFIG, if the file sets that.
	Config Word
	// OpenEnvironment is set when something that was not read, such as a sourced file, may have set Ansible's variables.
	OpenEnvironment bool
	// AfterOthers is set when another program runs first, which may make files without naming them.
	AfterOthers bool

	writes *writes
}

// Writer returns another line of the command's file that may make or change a path, given from the project's root.
func (c *Command) Writer(path string) (at source.Span, ok bool) {
	line, ok := c.writes.writer(path)
	return line.Span(), ok
}

// Path returns the file that the word names for a command started in dir, if that can be told.
func (w Word) Path(dir string) (path string, ok bool) {
	if w.Text == "" || !w.IsLiteral() || w.Text[0] == '~' || strings.ContainsAny(w.Text, "*?") {
		return "", false
	}
	return source.Abs(dir, filepath.FromSlash(strings.Map(unmask, w.Text))), true
}

// MayHold tells from its path whether a file is worth giving to Read.
func MayHold(path string) bool { return readerOf(path) != nil }

// IsHidden tells whether a name that starts with a dot is that of a file or folder in which a repository keeps commands.
func IsHidden(name string) bool { return hiddenNames[name] }

var hiddenNames = setOf(".ci .github .gitlab .gitlab-ci .gitlab-ci.yml .justfile")

func readerOf(path string) func(*reader) {
	name, extension := filepath.Base(path), filepath.Ext(path)
	switch {
	case extension == ".yml" || extension == ".yaml":
		switch slashed := filepath.ToSlash(path); {
		case strings.HasSuffix(slashed, "/.github/workflows/"+name):
			return (*reader).workflow
		case strings.HasSuffix(name, ".gitlab-ci"+extension), strings.Contains(slashed, "/.gitlab-ci/"), strings.Contains(slashed, "/.gitlab/"):
			return (*reader).gitLab
		}
	case name == "Makefile", name == "makefile", name == "GNUmakefile", extension == ".mk":
		return (*reader).makefile
	case strings.EqualFold(name, "justfile"), extension == ".justfile", extension == ".just":
		return (*reader).justfile
	case name == "tox.ini":
		return (*reader).tox
	case extension == ".sh", extension == ".bash", extension == "":
		return (*reader).script
	}
	return nil
}

var (
	carriageReturn = memo.Regexp(`\r\n?`)
	shellShebang   = memo.Regexp(`^#![^\r\n]*\b(ba|da|k|z|a)?sh\b`)
	programName    = memo.Regexp(`ansible(-playbook)?($|[\s"'])`)
)

// Holds tells whether a file is of a kind that Read knows, and mentions one of the programs.
func Holds(file *source.File) bool {
	if filepath.Ext(file.Path) == "" && !isBuildFile(file.Path) && !shellShebang().MatchString(strings.TrimPrefix(file.Text, source.BOM)) {
		return false
	}
	return MayHold(file.Path) && strings.Contains(file.Text, "ansible") && programName().MatchString(file.Text)
}

// Read returns the commands in a file, which lies under root. A command that a file reaches in several ways,
// as through a template of jobs, is listed once for each different set of arguments.
// The error says that some of the file, which names ansible-playbook, could not be read. Other commands are still returned.
func Read(file *source.File, root string) ([]*Command, error) {
	if !Holds(file) {
		return nil, nil
	}
	r := &reader{file: file, root: root, dir: filepath.Dir(file.Path), writes: newWrites(), seen: map[string]bool{}, budget: 16 * maxSize}
	r.text = WordAt(file.Span(len(file.Text)-len(strings.TrimPrefix(file.Text, source.BOM)), len(file.Text)))
	if len(file.Text) > maxSize {
		r.fail(r.text, fmt.Errorf("larger than the limit of %d KiB for a file of commands", maxSize>>10))
		return nil, r.err
	}
	r.text = replace(r.text, carriageReturn(), func(w Word) Word { return w.StandFor("\n") })
	readerOf(file.Path)(r)
	if r.budget < 0 {
		r.fail(r.text, fmt.Errorf("its variables and templates stand for more than the limit of %d MiB of text", 16*maxSize>>20))
	}
	return r.commands, r.err
}

func isBuildFile(path string) bool {
	name := strings.ToLower(filepath.Base(path))
	return name == "makefile" || name == "gnumakefile" || name == "justfile"
}

// reader collects the commands of one file.
type reader struct {
	file      *source.File
	text      Word
	root, dir string

	commands []*Command
	seen     map[string]bool
	writes   *writes
	// budget is how much more text variables and templates may stand for.
	budget int
	err    error
}

// fail records that text cannot be read, if that may hide a run.
func (r *reader) fail(text Word, err error) {
	if r.err == nil && strings.Contains(text.Text, string(Playbook)) {
		r.err = err
	}
}

// spend returns the value of a reference, or an unknown one once the file has expanded to too much.
func (r *reader) spend(reference, value Word) Word {
	if r.budget -= len(value.Text); r.budget < 0 {
		return reference.unknown()
	}
	return value
}

func (r *reader) add(c *Command) {
	parts := []string{fmt.Sprint(c.Span.Start, c.Dirs)}
	for _, w := range slices.Concat(c.Inventories, c.Playbooks, c.ExtraVars, []Word{c.Pattern, c.Limit, c.Config}) {
		parts = append(parts, w.Text)
	}
	if key := strings.Join(parts, "\n"); !r.seen[key] {
		r.seen[key], c.writes = true, r.writes
		r.commands = append(r.commands, c)
	}
}

// callers returns the folders from which a file with no fixed one may be used: its own, the root, and those between.
func (r *reader) callers() []string {
	dirs := []string{r.dir}
	for dir := r.dir; dir != r.root && source.Within(r.root, dir); {
		dir = filepath.Dir(dir)
		dirs = append(dirs, dir)
	}
	return dirs
}

func (r *reader) script() {
	sh := r.newShell(r.callers())
	sh.self = r.file.Path
	sh.run(r.text)
	sh.runUncalled()
}

// lines returns the lines of the file without their breaks. A line that ends in a backslash goes on in the next.
func (r *reader) lines() []Word {
	var lines []Word
	start, end := 0, 0
	for line := range strings.Lines(r.text.Text) {
		content := strings.TrimRight(line, "\r\n")
		backslashes := len(content) - len(strings.TrimRight(content, `\`))
		if backslashes%2 == 0 || end+len(line) == len(r.text.Text) {
			lines = append(lines, r.text.Slice(start, end+len(content)))
			start = end + len(line)
		}
		end += len(line)
	}
	return lines
}

var continuation = memo.Regexp(`\\\n[ \t]*`)

// unfold joins the lines of a continued one.
func unfold(line Word, separator string) Word {
	return replace(line, continuation(), func(match Word) Word { return match.StandFor(separator) })
}

// replace is regexp's ReplaceAllStringFunc.
func replace(w Word, form *regexp.Regexp, with func(match Word) Word) Word {
	var b builder
	done := 0
	for _, at := range form.FindAllStringIndex(w.Text, -1) {
		b.add(w.Slice(done, at[0]))
		b.add(with(w.Slice(at[0], at[1])))
		done = at[1]
	}
	b.add(w.from(done))
	return b.word()
}
