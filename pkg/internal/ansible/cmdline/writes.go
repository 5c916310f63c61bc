package cmdline

import (
	"path"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

// writes records the files and folders that the lines of one file may create or change. It compares only names,
// because the folder of a line is often unknown, and ignores order, because functions, targets and jobs have none.
type writes struct {
	// created holds the last element of each path that is written, and parents the elements before it.
	created, parents writers
	// mentioned holds the last element of each argument of a program that may write to its arguments.
	mentioned writers
}

// writers maps a name to the first line that may write it.
type writers map[string]Word

func (w writers) add(name string, line Word) {
	if _, isKnown := w[name]; !isKnown {
		w[name] = line
	}
}

func newWrites() *writes {
	return &writes{created: writers{}, parents: writers{}, mentioned: writers{}}
}

// isSystemFile reports whether target is a system file that scripts often write, and that is no inventory.
func isSystemFile(target string) bool {
	return strings.HasPrefix(target, "/dev/") || target == "/etc/hosts"
}

func (w *writes) create(line Word, target string) {
	if isSystemFile(target) {
		return
	}
	names := strings.Split(path.Clean(target), "/")
	w.created.add(names[len(names)-1], line)
	for _, name := range names[:len(names)-1] {
		w.parents.add(name, line)
	}
}

func (w *writes) mention(line Word, argument string) {
	isSeparator := func(r rune) bool { return strings.ContainsRune(blanks+"=:,'\"();&|<>`", r) }
	for word := range strings.FieldsFuncSeq(argument, isSeparator) {
		if !isSystemFile(word) {
			w.mentioned.add(path.Base(word), line)
		}
	}
}

// Writer returns another line of the command's file that may create or change a path, given from the project's root.
// It prefers a line that surely writes to one that only mentions the name.
func (c *Command) Writer(path string) (at source.Span, ok bool) {
	names := strings.Split(path, "/")
	for _, name := range slices.Backward(names) {
		if line, ok := c.writes.created[name]; ok {
			return line.Span(), true
		}
	}
	line, ok := c.writes.parents[names[len(names)-1]]
	if !ok {
		line, ok = c.writes.mentioned[names[len(names)-1]]
	}
	return line.Span(), ok
}

// readOnly are the programs that create no file, unless their output is redirected.
var readOnly = setOf(`: [ ansible-config ansible-doc ansible-inventory ansible-lint basename cat chmod chown clear
	cut date diff dirname echo exit false getopts grep head hash invcheck ls printf pwd read readlink realpath return rm
	set shift sleep sort stat tail test tr trap true type umask unset wc which yamllint`)

func setOf(names string) map[string]bool {
	set := map[string]bool{}
	for name := range strings.FieldsSeq(names) {
		set[name] = true
	}
	return set
}

// noteProgram records what a program may do to its arguments.
func (w *writes) noteProgram(line Word, program string, args []Word) {
	var operands []string
	for _, arg := range args {
		if !isFlag(arg.Text) {
			operands = append(operands, arg.Text)
		}
	}
	switch {
	case len(operands) > 1 && slices.Contains([]string{"cp", "mv", "ln", "rsync", "scp", "install"}, program):
		target := operands[len(operands)-1]
		w.create(line, target)
		if strings.HasSuffix(target, "/") || path.Ext(target) == "" || path.Base(target) == "." {
			for _, operand := range operands[:len(operands)-1] {
				w.mention(line, operand)
			}
		}
	case slices.Contains([]string{"tee", "touch", "ln", "tar", "unzip"}, program),
		program == "git" && slices.Contains(operands, "clone"):
		for _, operand := range operands {
			w.create(line, strings.TrimSuffix(operand, ".git"))
		}
	default:
		text := strings.Join(Texts(args), " ")
		if mentionsProgram(text) { // Under ssh or docker run, Ansible still only reads its inventories and playbooks.
			text = innerCommand().ReplaceAllStringFunc(text, func(command string) string {
				return ansibleInput().ReplaceAllString(command, " ")
			})
		}
		w.mention(line, text)
	}
}

var (
	innerCommand = memo.Regexp(`(?:ansible-playbook|(?:^|\s)ansible)\s[^;&|<>]*`)
	ansibleInput = memo.Regexp(`\s(?:-i\s*|--inventory[\w-]*[=\s])\S+|\s[^\s=]+\.ya?ml\b`)
)
