package command

import (
	"path"
	"slices"
	"strings"
)

// writes are the files and folders that the lines of one file may make or change. They go by name alone,
// since the folder of a line is often in doubt, and in any order, since functions, targets and jobs have none.
type writes struct {
	// made holds the last name of each path that is written, which may be a folder, and entered the names before it.
	made, entered map[string]bool
	// named holds the last name of each argument of a program that is not known to leave its arguments alone.
	named map[string]bool
}

func newWrites() *writes {
	return &writes{made: map[string]bool{}, entered: map[string]bool{}, named: map[string]bool{}}
}

func (w *writes) make(target string) {
	names := strings.Split(path.Clean(target), "/")
	w.made[names[len(names)-1]] = true
	for _, name := range names[:len(names)-1] {
		w.entered[name] = true
	}
}

func (w *writes) name(argument string) {
	for word := range strings.FieldsFuncSeq(argument, func(r rune) bool { return strings.ContainsRune(blanks+`=:,'"()`, r) }) {
		w.named[path.Base(word)] = true
	}
}

func (w *writes) covers(target string) bool {
	if w == nil {
		return false
	}
	names := strings.Split(target, "/")
	last := names[len(names)-1]
	return w.named[last] || w.entered[last] || slices.ContainsFunc(names, func(name string) bool { return w.made[name] })
}

// readOnly are the programs that make no file, unless their output is redirected.
var readOnly = setOf(`: [ ansible-config ansible-doc ansible-inventory ansible-lint basename cat chmod chown clear cut date diff dirname
	echo exit false grep head hash invcheck ls printf pwd readlink realpath return rm set shift sleep sort stat tail test tr trap true
	type umask wc which yamllint`)

func setOf(names string) map[string]bool {
	set := map[string]bool{}
	for name := range strings.FieldsSeq(names) {
		set[name] = true
	}
	return set
}

// note records what a program may do to its arguments.
func (w *writes) note(program string, args []Word) {
	var operands []string
	for _, arg := range args {
		if !isFlag(arg.Text) {
			operands = append(operands, arg.Text)
		}
	}
	switch {
	case len(operands) > 1 && slices.Contains([]string{"cp", "mv", "ln", "rsync", "scp", "install"}, program):
		target := operands[len(operands)-1]
		w.make(target)
		if strings.HasSuffix(target, "/") || path.Ext(target) == "" || path.Base(target) == "." {
			for _, operand := range operands[:len(operands)-1] {
				w.name(operand)
			}
		}
	case slices.Contains([]string{"tee", "touch", "ln", "tar", "unzip"}, program), program == "git" && slices.Contains(operands, "clone"):
		for _, operand := range operands {
			w.make(strings.TrimSuffix(operand, ".git"))
		}
	default:
		for _, arg := range args {
			w.name(arg.Text)
		}
	}
}
