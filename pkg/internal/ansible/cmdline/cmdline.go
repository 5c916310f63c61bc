// Package cmdline parses the arguments of ansible-playbook and ansible, and finds such commands in shell scripts,
// Makefiles, justfiles, tox.ini, GitHub workflows and GitLab CI. It runs nothing, and reads no other file.
//
// The readers do not imitate those tools. A variable's value is certain only if nothing else could set it.
// Any other value is either Unknown or marked as a default, which is good enough to rename but proves nothing.
package cmdline

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

const (
	// maxSize is the largest file that is read, and maxExpansion the most text that its variables may expand to.
	maxSize      = 256 << 10
	maxExpansion = 16 * maxSize
	// maxDepth limits how deeply blocks and variables are followed.
	maxDepth = 64
)

// Command is one call of ansible-playbook or ansible.
type Command struct {
	// Args has the sources in ANSIBLE_INVENTORY as its Inventories, if there is no -i.
	Args
	// Executable is the program as it is written, with its folder. Span is the place of its name.
	Executable Word
	Span       source.Span
	// Refused is why Ansible would reject the arguments, or nil.
	Refused error
	// Dirs are the folders in which it may start, likeliest first. It is empty if the folder is unknown.
	Dirs []string
	// Config is the value of ANSIBLE_CONFIG, if the file sets that.
	Config Word
	// CachePlugin is the value of ANSIBLE_CACHE_PLUGIN, if the file sets that.
	CachePlugin Word
	// OpenEnvironment is set when code that was not followed may have set Ansible's environment variables.
	OpenEnvironment bool
	// AfterOthers is set when another program runs first, which may create files without naming them.
	AfterOthers bool
	// MustFail is set when the script exits with an error if the command succeeds, as a test of bad input does.
	MustFail bool

	writes *writes
}

// Certain returns a copy of the command in which each default is Unknown.
func (c Command) Certain() *Command {
	for _, words := range []*[]Word{&c.Inventories, &c.Playbooks, &c.ExtraVars, &c.Tags, &c.SkipTags} {
		*words = lists.Map(*words, Word.certain)
	}
	c.Pattern, c.Limit, c.Config = c.Pattern.certain(), c.Limit.certain(), c.Config.certain()
	return &c
}

// MayHold reports whether a file with this path is worth passing to Read.
func MayHold(path string) bool { return readerOf(path) != nil }

// IsHidden reports whether a name that starts with a dot is that of a file or folder that holds commands.
func IsHidden(name string) bool { return hiddenNames[name] }

var hiddenNames = setOf(".ci .github .gitlab .gitlab-ci .gitlab-ci.yml .justfile")

func readerOf(path string) func(*reader) {
	name, extension, slashed := filepath.Base(path), filepath.Ext(path), filepath.ToSlash(path)
	isYAML := extension == ".yml" || extension == ".yaml"
	switch {
	case isYAML && strings.HasSuffix(slashed, "/.github/workflows/"+name):
		return (*reader).workflow
	case isYAML && strings.Contains(slashed, ".gitlab") && gitLabPath().MatchString(slashed):
		return (*reader).gitLab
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
	gitLabPath     = memo.Regexp(`\.gitlab-ci\.ya?ml$|/\.gitlab(-ci)?/`)
	buildFileName  = memo.Regexp(`(?i)^((gnu)?make|just)file$`)
	shellShebang   = memo.Regexp(`^\x{feff}?#![^\r\n]*\b(ba|da|k|z|a)?sh\b`)
	programName    = memo.Regexp(`ansible(-playbook)?($|[\s"'@])`)
	carriageReturn = memo.Regexp(`\r\n?`)
	continuation   = memo.Regexp(`\\\n[ \t]*`)
	// anyAssignment matches a name that is given a value, in the syntax of any of the files.
	// Its second group matches if the value is only for one of Ansible's commands, as in `A=b ansible`.
	anyAssignment = memo.Regexp(`(\w[\w-]*)["']?[ \t]*(?:(=\S+[ \t]+ansible(?:-playbook)?\s)|[:?+!]*=|:\s)`)
)

// Holds reports whether a file is of a kind that Read knows, and mentions one of the programs.
func Holds(file *source.File) bool { return isOfKnownKind(file) && mentionsProgram(file.Text) }

func isOfKnownKind(file *source.File) bool {
	name := filepath.Base(file.Path)
	return MayHold(file.Path) &&
		(filepath.Ext(name) != "" || buildFileName().MatchString(name) || shellShebang().MatchString(file.Text))
}

func mentionsProgram(text string) bool {
	return strings.Contains(text, "ansible") && programName().MatchString(text)
}

// Read returns the commands in a file of the repository at root. An error means that a part of the file which
// mentions ansible-playbook could not be read. The other commands are still returned.
// overridden are the variables that a caller of the file may set.
func Read(file *source.File, root string, overridden ...string) ([]*Command, error) {
	if !Holds(file) {
		return nil, nil
	}
	return readWith(func(r *reader) {
		r.overridden = overridden
		readerOf(file.Path)(r)
	}, file, root)
}

func readWith(read func(*reader), file *source.File, root string) ([]*Command, error) {
	r := &reader{file: file, root: root, dir: filepath.Dir(file.Path), writes: newWrites(), budget: maxExpansion}
	r.text = WordAt(file.Span(len(file.Text)-len(strings.TrimPrefix(file.Text, source.BOM)), len(file.Text)))
	if len(file.Text) > maxSize {
		r.fail(r.text, fmt.Errorf("it is larger than the limit of %d KiB for a file of commands", maxSize>>10))
		return nil, r.err
	}
	r.text = r.text.replace(carriageReturn(), func(w Word) Word { return w.StandFor("\n") })
	r.seen = map[string]bool{}
	if read(r); r.budget < 0 {
		r.fail(r.text, fmt.Errorf("its variables expand to more than the limit of %d MiB", maxExpansion>>20))
	}
	return r.commands, r.err
}

// reader collects the commands of one file.
type reader struct {
	file      *source.File
	text      Word
	root, dir string
	// overridden is as in Read, and assigned is nil until assignments needs it.
	overridden []string
	assigned   map[string]int

	commands []*Command
	seen     map[string]bool
	writes   *writes
	// budget is how many more bytes variables may expand to, and depth how deeply the current code is nested.
	budget, depth int
	err           error
}

// assignments counts the places that look as if they set a name, in the file or in its callers.
func (r *reader) assignments(name string) int {
	if r.assigned == nil && strings.Contains(r.text.Text, name) {
		r.assigned = map[string]int{}
		for _, match := range anyAssignment().FindAllStringSubmatch(r.text.Text, -1) {
			if match[2] == "" {
				r.assigned[match[1]]++
			}
		}
	}
	if slices.Contains(r.overridden, name) {
		return r.assigned[name] + 1
	}
	return r.assigned[name]
}

// fail records that text cannot be read, if it may contain a run.
func (r *reader) fail(text Word, err error) {
	if r.err == nil && strings.Contains(text.Text, string(Playbook)) {
		r.err = err
	}
}

// spend returns the value of a reference, or an unknown one once the budget is used up.
func (r *reader) spend(reference, value Word) Word {
	if r.budget -= len(value.Text) + 1; r.budget < 0 {
		return reference.unknown()
	}
	return value
}

// nest calls follow one level deeper, unless that is too deep.
func (r *reader) nest(follow func()) {
	if r.depth++; r.depth <= maxDepth && r.budget >= 0 {
		follow()
	}
	r.depth--
}

// add records a command, unless the file has already reached it with the same folder and arguments.
func (r *reader) add(c *Command) {
	words := slices.Concat(c.Inventories, c.Playbooks, c.ExtraVars, c.Tags, c.SkipTags)
	words = append(words, c.Pattern, c.Limit, c.Config)
	if key := fmt.Sprintf("%d %q %q", c.Span.Start, c.Dirs, Texts(words)); !r.seen[key] {
		r.seen[key], c.writes = true, r.writes
		r.commands = append(r.commands, c)
	}
}

// callers returns the folders from which a script may be called: its own, and each one above it up to the root.
func (r *reader) callers() []string {
	dirs := []string{r.dir}
	for dir := r.dir; dir != r.root && source.Within(r.root, dir); {
		dir = filepath.Dir(dir)
		dirs = append(dirs, dir)
	}
	return dirs
}

// lines returns the lines of the file without their breaks. A line that ends in a backslash continues on the next.
func (r *reader) lines() []Word {
	var lines []Word
	start, end := 0, 0
	for line := range strings.Lines(r.text.Text) {
		content := strings.TrimRight(line, "\n")
		backslashes := len(content) - len(strings.TrimRight(content, `\`))
		if backslashes%2 == 0 || end+len(line) == len(r.text.Text) {
			lines = append(lines, r.text.Slice(start, end+len(content)))
			start = end + len(line)
		}
		end += len(line)
	}
	return lines
}

// unfold joins the parts of a continued line.
func unfold(line Word, separator string) Word {
	return line.replace(continuation(), func(match Word) Word { return match.StandFor(separator) })
}
