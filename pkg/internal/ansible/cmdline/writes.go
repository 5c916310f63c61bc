package cmdline

import (
	"path"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

// writes are the files and folders that the lines of one file may make or change. They go by name alone,
// since the folder of a line is often in doubt, and in any order, since functions, targets and jobs have none.
// Each name leads to the first line that was seen to write it.
type writes struct {
	// made holds the last name of each path that is written, which may be a folder, and entered the names before it.
	made, entered writers
	// named holds the last name of each argument of a program that is not known to leave its arguments alone.
	named writers
}

type writers map[string]Word

func (w writers) add(name string, line Word) {
	if _, isKnown := w[name]; !isKnown {
		w[name] = line
	}
}

func newWrites() *writes {
	return &writes{made: writers{}, entered: writers{}, named: writers{}}
}

// isSystemFile tells the files that scripts often write, and whose names inventories often have.
func isSystemFile(target string) bool {
	return strings.HasPrefix(target, "/dev/") || target == "/etc/hosts"
}

func (w *writes) make(line Word, target string) {
	if isSystemFile(target) {
		return
	}
	names := strings.Split(path.Clean(target), "/")
	w.made.add(names[len(names)-1], line)
	for _, name := range names[:len(names)-1] {
		w.entered.add(name, line)
	}
}

func (w *writes) name(line Word, argument string) {
	for word := range strings.FieldsFuncSeq(argument, func(r rune) bool { return strings.ContainsRune(blanks+`=:,'"()`, r) }) {
		if !isSystemFile(word) {
			w.named.add(path.Base(word), line)
		}
	}
}

// writer returns a line that may write target. One that surely writes something comes before one that only names it.
func (w *writes) writer(target string) (line Word, ok bool) {
	if w == nil {
		return Word{}, false
	}
	names := strings.Split(target, "/")
	for _, name := range slices.Backward(names) {
		if line, ok = w.made[name]; ok {
			return line, true
		}
	}
	last := names[len(names)-1]
	if line, ok = w.entered[last]; !ok {
		line, ok = w.named[last]
	}
	return line, ok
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
func (w *writes) note(line Word, program string, args []Word) {
	var operands []string
	for _, arg := range args {
		if !isFlag(arg.Text) {
			operands = append(operands, arg.Text)
		}
	}
	switch {
	case len(operands) > 1 && slices.Contains([]string{"cp", "mv", "ln", "rsync", "scp", "install"}, program):
		target := operands[len(operands)-1]
		w.make(line, target)
		if strings.HasSuffix(target, "/") || path.Ext(target) == "" || path.Base(target) == "." {
			for _, operand := range operands[:len(operands)-1] {
				w.name(line, operand)
			}
		}
	case slices.Contains([]string{"tee", "touch", "ln", "tar", "unzip"}, program), program == "git" && slices.Contains(operands, "clone"):
		for _, operand := range operands {
			w.make(line, strings.TrimSuffix(operand, ".git"))
		}
	default:
		for _, words := range innerCommands(args) {
			for _, word := range withoutInputs(words) {
				w.name(line, word)
			}
		}
	}
}

const operators = ";&|<>()`\n"

// innerCommands divides a program's arguments as a shell that it hands them to would, as ssh and su -c do.
func innerCommands(args []Word) [][]string {
	commands := [][]string{nil}
	add := func(words ...string) { commands[len(commands)-1] = append(commands[len(commands)-1], words...) }
	for _, arg := range args {
		if !strings.ContainsAny(arg.Text, operators) && !programName().MatchString(arg.Text) {
			add(arg.Text)
			continue
		}
		for rest := strings.ReplaceAll(arg.Text, "\\\n", " "); ; {
			end := strings.IndexAny(rest, operators)
			if end < 0 {
				add(unquotedFields(rest)...)
				break
			}
			add(unquotedFields(rest[:end])...)
			commands, rest = append(commands, nil), rest[end+1:]
		}
	}
	return commands
}

func unquotedFields(text string) []string {
	return lists.Map(strings.Fields(text), func(field string) string { return strings.Trim(field, `'"`) })
}

// withoutInputs leaves out the inventories and playbooks of a command of Ansible's that ends words, since it only reads them.
func withoutInputs(words []string) []string {
	isProgram := func(program Program) func(string) bool {
		return func(word string) bool { return word == string(program) || strings.HasSuffix(word, "/"+string(program)) }
	}
	program, start := Playbook, slices.IndexFunc(words, isProgram(Playbook))
	if start < 0 { // The short name comes second, since users, containers and images have it too.
		program, start = AdHoc, slices.IndexFunc(words, isProgram(AdHoc))
	}
	if start < 0 {
		return words
	}
	typed := Typed(words[start+1:])
	args, err := ParseArgs(program, typed)
	if err != nil {
		return words
	}
	// Each typed word is a file of its own, which also holds a value that is attached to its flag.
	isInput := map[*source.File]bool{}
	for _, input := range slices.Concat(args.Inventories, args.Playbooks) {
		isInput[input.Span().File] = true
	}
	return slices.Concat(words[:start], Texts(lists.Keep(typed, func(word Word) bool { return !isInput[word.Span().File] })))
}
