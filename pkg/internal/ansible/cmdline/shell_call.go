package cmdline

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// call follows a simple command.
func (s *shell) call(c *syntax.CallExpr) {
	if s.budget < 0 {
		return
	}
	words := s.fields(c.Args)
	if len(words) == 0 {
		for _, a := range c.Assigns {
			s.set(a.Name.Value, s.assign(a))
		}
		return
	}
	if s.builtin(words[0].Text, words[1:]) {
		return
	}
	s.apart(func() {
		for _, a := range c.Assigns {
			s.export(a.Name.Value, s.assign(a))
		}
		s.program(s.written(c.Args[0]), words)
	})
}

// builtin follows a command that changes the shell itself, and tells whether name is one.
func (s *shell) builtin(name string, args []Word) bool {
	if f := s.functions[name]; f != nil {
		s.callFunction(f)
		return true
	}
	switch name {
	case "pushd":
		s.pushed = append(s.pushed, s.dirs)
		s.changeDir(args)
	case "cd":
		s.changeDir(args)
	case "popd":
		if s.dirs = nil; len(s.pushed) > 0 {
			last := len(s.pushed) - 1
			s.dirs, s.pushed = s.pushed[last], s.pushed[:last:last]
		}
	case "source", ".", "eval":
		if len(args) == 0 || !strings.HasSuffix(args[0].Text, "bin/activate") { // A Python environment sets nothing of Ansible's.
			s.sourced++
			s.afterOthers = true
		}
	case "read", "unset", "getopts", "mapfile", "readarray":
		for _, arg := range args {
			s.forget(arg.Text)
		}
	case "printf":
		if len(args) > 1 && args[0].Text == "-v" {
			s.forget(args[1].Text)
		}
	case "set":
		for _, arg := range args {
			s.exportsAll = s.exportsAll || arg.Text == "allexport" || isFlag(arg.Text) && strings.Contains(arg.Text, "a")
		}
	default:
		return false
	}
	return true
}

func (s *shell) changeDir(args []Word) {
	args = slices.DeleteFunc(args, func(arg Word) bool { return isFlag(arg.Text) })
	if len(args) != 1 || args[0].Text == "-" {
		s.dirs = nil
		return
	}
	s.dirs = enter(s.dirs, args[0])
}

// enter returns where a change to target leads from each of dirs.
func enter(dirs []string, target Word) []string {
	if path.IsAbs(target.Text) {
		dirs = []string{""}
	}
	var next []string
	for _, dir := range dirs {
		if to, ok := target.Path(dir); ok && len(to) < maxPath && !slices.Contains(next, to) {
			next = append(next, to)
		}
	}
	return next
}

// maxPath is the length at which a system refuses a path.
const maxPath = 4096

// wrappers are the programs that run the rest of their arguments in the same folder,
// each with the subcommand that does so, if it has one.
var wrappers = map[string]string{
	"command": "", "env": "", "exec": "", "nice": "", "nohup": "", "stdbuf": "", "sudo": "", "time": "", "timeout": "", "unbuffer": "",
	"hatch": "run", "op": "run", "pdm": "run", "pipenv": "run", "poetry": "run", "uv": "run",
}

// movingFlags make one of the wrappers change the folder or the user's surroundings.
var movingFlags = setOf("-C -D -i --chdir --directory --login")

// program follows the words of a line.
func (s *shell) program(line Word, words []Word) {
	name := path.Base(words[0].Text)
	subcommand, isWrapper := wrappers[name]
	switch args := words[1:]; {
	case name == string(Playbook) || name == string(AdHoc):
		s.ansible(Program(name), words[0], args)
	case isWrapper && (subcommand == "" || len(args) > 0 && args[0].Text == subcommand):
		s.wrapped(line, name, args)
	case (name == "sh" || name == "bash") && len(args) > 1 && isFlag(args[0].Text) && strings.HasSuffix(args[0].Text, "c") && s.depth < maxDepth:
		s.run(args[1])
	case !readOnly[name]:
		s.writes.note(line, name, args)
		s.afterOthers = true
	}
}

func (s *shell) wrapped(line Word, wrapper string, args []Word) {
	start := slices.IndexFunc(args, func(arg Word) bool {
		name := path.Base(arg.Text)
		return name == string(Playbook) || name == string(AdHoc)
	})
	for i, arg := range args {
		flag, _, _ := strings.Cut(arg.Text, "=")
		name, value, isAssignment := arg.cut("=")
		followsFlag := i > 0 && isFlag(args[i-1].Text) && args[i-1].Text != "--"
		switch {
		case wrapper == "command" && isFlag(arg.Text): // As in command -v ansible.
			return
		case movingFlags[flag]:
			s.dirs = nil
		case isFlag(arg.Text), i == 0 && arg.Text == wrappers[wrapper], wrapper == "timeout" && i < start && i == 0:
		case isAssignment:
			s.export(name.Text, value)
		case followsFlag && i < start && !isOtherProgram(args[i:start]):
		default:
			if s.depth++; s.depth < maxDepth {
				s.program(line, args[i:])
			}
			s.depth--
			return
		}
	}
}

// isOtherProgram tells whether words, which follow a wrapper's flag, are more than that flag's value and further flags.
func isOtherProgram(words []Word) bool {
	return len(words) > 1 && !isFlag(words[1].Text) && !strings.Contains(words[1].Text, "=")
}

func (s *shell) ansible(program Program, name Word, words []Word) {
	c := &Command{Span: name.from(len(name.Text) - len(program)).Span(), Dirs: s.dirs, OpenEnvironment: s.sourced > 0, AfterOthers: s.afterOthers}
	c.Args, c.Refused = ParseArgs(program, words)
	c.Config = s.environment("ANSIBLE_CONFIG")
	if sources := s.environment("ANSIBLE_INVENTORY"); len(c.Inventories) == 0 && sources.Text != "" {
		c.Inventories = slices.DeleteFunc(sources.Split(","), func(w Word) bool { return w.Text == "" })
	}
	s.add(c)
	s.afterOthers = s.afterOthers || !c.NoRun && !c.Lists
}

// environment returns what a program gets for a variable. Whether one that is not exported here reaches it cannot be told.
func (s *shell) environment(name string) Word {
	v, ok := s.lookup(name)
	if ok && !v.exported {
		return v.value.unknown()
	}
	return v.value
}
