package cmdline

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/invcheck/invcheck/pkg/internal/base/memo"
)

// invocation is a program with all that it is started with.
type invocation struct {
	// line is the place to show for the files that it may write.
	line  Word
	words []Word
	dirs  []string
	// own holds the variables that are set for this program alone. They override outer.
	own   map[string]Word
	outer environment
}

func (in invocation) getenv(name string) (Word, bool) {
	if value, ok := in.own[name]; ok {
		return value, true
	}
	return in.outer(name)
}

func (s *shell) call(c *syntax.CallExpr) {
	switch words := s.fields(c.Args); {
	case len(words) == 0:
		for _, a := range c.Assigns {
			s.assign(a, false)
		}
	case s.functions[words[0].Text]:
		s.writes.noteProgram(s.written(c.Args[0]), "", words[1:])
		s.afterOthers = true
	case words[0].Text == "alias":
		for _, arg := range words[1:] {
			s.functions[strings.Split(arg.Text, "=")[0]] = true
		}
	case folderChange().FindString(words[0].Text) == words[0].Text:
		targets := slices.DeleteFunc(words[1:], func(arg Word) bool { return isFlag(arg.Text) })
		if s.moves++; len(targets) != 1 || targets[0].Text == "-" || s.isLost {
			s.dirs = nil
		} else {
			s.dirs = enter(s.dirs, targets[0])
		}
	default:
		own := map[string]Word{}
		for _, a := range c.Assigns {
			own[a.Name.Value] = s.valueOf(a)
		}
		first := len(s.commands)
		s.start(invocation{s.written(c.Args[0]), words, s.dirs, own, s.getenv})
		for _, started := range s.commands[first:] {
			started.MustFail = started.MustFail || s.statuses.mustFail[c]
		}
	}
}

// maxPath is the longest path that a system accepts.
const maxPath = 4096

// enter returns where a change of folder to target leads from each of dirs.
func enter(dirs []string, target Word) []string {
	if path.IsAbs(target.Text) {
		dirs = []string{""}
	}
	var next []string
	for _, dir := range dirs {
		if to, ok := target.certain().Path(dir); ok && len(to) < maxPath && !slices.Contains(next, to) {
			next = append(next, to)
		}
	}
	return next
}

var (
	// wrappers run the rest of their arguments as a command, and runners do so after the word "run".
	wrappers = setOf("command env exec nice nohup stdbuf sudo time timeout unbuffer")
	runners  = setOf("hatch op pdm pipenv poetry uv")
	// movingFlag makes one of them start the command in another folder, and plainFlag is known to take no value.
	movingFlag = memo.Regexp(`^(-[a-zA-Z]*[CDi]|--chdir|--directory|--login)`)
	plainFlag  = memo.Regexp(`^(-[EHbn]+|--|--.*=.*)$`)
)

// isAnsible reports whether a command's first word is one of Ansible's programs. A path counts only if it is in a bin
// folder, since any other is probably the project's own script.
func isAnsible(word string) bool {
	dir, name := path.Split(word)
	return (name == string(Playbook) || name == string(AdHoc)) && (dir == "" || path.Base(dir) == "bin")
}

func (s *shell) start(in invocation) {
	switch name, args := path.Base(in.words[0].Text), in.words[1:]; {
	case isAnsible(in.words[0].Text):
		s.ansible(Program(name), in)
	case name == "command" && len(args) > 0 && isFlag(args[0].Text): // As in command -v ansible.
	case wrappers[name]:
		s.nest(func() { s.unwrap(in, args) })
	case runners[name] && len(args) > 0 && args[0].Text == "run":
		s.nest(func() { s.unwrap(in, args[1:]) })
	case (name == "sh" || name == "bash") && len(args) > 1 && isFlag(args[0].Text) &&
		strings.HasSuffix(args[0].Text, "c"):
		child := s.newShell(in.dirs, in.getenv, s.isOpen)
		child.afterOthers = s.afterOthers
		child.run(args[1])
		s.afterOthers = child.afterOthers
	case !readOnly[name]:
		s.writes.noteProgram(in.line, name, args)
		s.afterOthers = true
	}
}

// unwrap finds the command among a wrapper's arguments. It assumes that the word after an unknown flag is a value,
// unless that is ansible-playbook. Users and packages are often named ansible.
func (s *shell) unwrap(in invocation, args []Word) {
	isSudo, hasFlags, mayBeValue := path.Base(in.words[0].Text) == "sudo", false, false
	outer := in
	in.own = map[string]Word{}
	in.outer = func(name string) (Word, bool) {
		value, ok := outer.getenv(name)
		return value.defaultIf(isSudo || hasFlags), ok // The wrapper may clear the environment.
	}
	for i, arg := range args {
		name, value, hasValue := arg.cut("=")
		switch {
		case isFlag(arg.Text):
			if hasFlags = true; movingFlag().MatchString(arg.Text) {
				in.dirs = nil
			}
		case hasValue:
			in.own[name.Text] = value
		case mayBeValue && path.Base(arg.Text) != string(Playbook), strings.IndexAny(arg.Text, "0123456789") == 0:
			s.writes.mention(in.line, arg.Text)
		case hasFlags && !isAnsible(arg.Text) && !wrappers[arg.Text]:
			s.writes.noteProgram(in.line, "", args) // A word that was taken for a value may be the program.
			fallthrough
		default:
			in.words = args[i:]
			s.start(in)
			return
		}
		mayBeValue = isFlag(arg.Text) && !plainFlag().MatchString(arg.Text)
	}
	s.afterOthers = true
}

func (s *shell) ansible(program Program, in invocation) {
	name, args := in.words[0], in.words[1:]
	c := &Command{Executable: name, Dirs: in.dirs, OpenEnvironment: s.isOpen, AfterOthers: s.afterOthers}
	c.Span = name.from(len(name.Text) - len(path.Base(name.Text))).Span()
	c.Args, c.Refused = ParseArgs(program, args)
	c.Open = c.Open || slices.ContainsFunc(args, func(arg Word) bool { return arg.IsDefault() && isFlag(arg.Text) })
	getenv := func(variable string) Word {
		value, ok := in.getenv(variable)
		// The file sets it in some way that was not followed, and that may apply here.
		c.OpenEnvironment = c.OpenEnvironment || !ok && s.assignments(variable) > 0
		return value
	}
	c.Config = getenv("ANSIBLE_CONFIG")
	if plugin, ok := in.getenv("ANSIBLE_CACHE_PLUGIN"); ok {
		c.CachePlugin = plugin
	} else if s.assignments("ANSIBLE_CACHE_PLUGIN") > 0 {
		c.CachePlugin = Word{Text: Unknown}
	}
	if sources := getenv("ANSIBLE_INVENTORY"); len(c.Inventories) == 0 && sources.Text != "" {
		c.Inventories = slices.DeleteFunc(sources.Split(","), func(w Word) bool { return w.Text == "" })
	}
	s.add(c)
	s.afterOthers = s.afterOthers || !c.NoRun && !c.Lists
}
