package cmdline

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/invcheck/invcheck/pkg/internal/base/memo"
)

// environment returns the value of an environment variable, if the file sets it.
type environment func(name string) (Word, bool)

func noEnvironment(string) (Word, bool) { return Word{}, false }

// shell reads a script once from top to bottom. It does not follow calls or loops.
type shell struct {
	*reader
	inherited environment
	dirs      []string
	// isOpen is set when code that was not read, such as a sourced file, may set any variable.
	isOpen      bool
	afterOthers bool
	// isScript is set when $0 is the file itself.
	isScript bool

	// code is the text that the positions in the syntax tree refer to.
	code Word
	// vars holds the latest value of each variable, and assigned lists those that the open blocks have set.
	vars     map[string]Word
	assigned []string
	exported map[string]bool
	// mentions counts the words that are a variable's bare name. Every way to set a variable needs one.
	mentions map[string]int
	// functions holds the names of those that are declared, and bodies the code that is yet to be read.
	functions map[string]bool
	bodies    []body
	// moves counts the changes of folder. isLost is set once a function may change it.
	moves  int
	isLost bool

	statuses statuses
}

// body is the code of a function, with the shell's moves at its declaration.
type body struct {
	*syntax.Stmt
	moves int
}

func (r *reader) newShell(dirs []string, inherited environment, isOpen bool) *shell {
	return &shell{
		reader: r, dirs: dirs, inherited: inherited, isOpen: isOpen,
		vars: map[string]Word{}, exported: map[string]bool{}, mentions: map[string]int{}, functions: map[string]bool{},
		statuses: statuses{map[string]*syntax.CallExpr{}, map[*syntax.CallExpr]bool{}},
	}
}

func (r *reader) script() {
	sh := r.newShell(r.callers(), noEnvironment, false)
	sh.isScript = true
	sh.run(r.text)
}

var (
	invalidUTF8  = memo.Regexp(`\x{fffd}`)
	folderChange = memo.Regexp(`\b(cd|pushd|popd)\b`)
)

// run reads a piece of code, and then the functions that it declares.
func (s *shell) run(code Word) {
	if s.budget -= len(code.Text) + 1; s.budget < 0 {
		return
	}
	// A shell accepts bytes that are not UTF-8, and the parser does not.
	text := invalidUTF8().ReplaceAllStringFunc(code.Text, func(bad string) string {
		return strings.Repeat("?", len(bad))
	})
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		at := code
		if fault, ok := errors.AsType[syntax.ParseError](err); ok && int(fault.Pos.Offset()) < len(code.Text) {
			at = code.from(int(fault.Pos.Offset()))
		}
		s.fail(code, fmt.Errorf("line %d does not parse as shell code", at.Span().From().Line))
		s.skipUnknownCode()
		return
	}
	s.code = code
	syntax.Walk(file, s.survey)
	s.statements(file.Stmts)
	for moves := s.moves; len(s.bodies) > 0; s.bodies = s.bodies[1:] {
		s.inSubshell(func() {
			if s.afterOthers = true; s.bodies[0].moves != moves || !s.isScript {
				s.dirs = nil // The folder depends on where the function is called.
			}
			s.statement(s.bodies[0].Stmt)
		})
	}
}

// skipUnknownCode accounts for code that may have done anything.
func (s *shell) skipUnknownCode() { s.dirs, s.isOpen, s.afterOthers = nil, true, true }

// survey notes what could set a variable or tests a status, wherever it is in the code.
func (s *shell) survey(node syntax.Node) bool {
	s.surveyStatus(node)
	switch n := node.(type) {
	case *syntax.Lit:
		s.mentions[n.Value]++
	case *syntax.ParamExp:
		if n.Param != nil {
			s.mentions[n.Param.Value]-- // It only reads the variable.
		}
	case *syntax.DeclClause:
		for _, a := range n.Args {
			if a.Name == nil && a.Value.Lit() == "" { // As in export $(cat .env).
				s.isOpen = true
			} else if a.Name != nil && a.Naked && n.Variant.Value == "export" {
				s.mentions[a.Name.Value]--
			}
		}
	case *syntax.CallExpr:
		if len(n.Args) > 1 && slices.Contains([]string{"source", ".", "eval"}, n.Args[0].Lit()) {
			// A Python environment sets none of the script's variables, and none of Ansible's.
			s.isOpen = s.isOpen || !strings.Contains(s.written(n.Args[1]).Text, "bin/activate")
		}
	}
	return true
}

func (s *shell) statements(list []*syntax.Stmt) {
	s.nest(func() {
		for _, statement := range list {
			s.statement(statement)
		}
	})
}

func (s *shell) statement(statement *syntax.Stmt) {
	for _, r := range statement.Redirs {
		switch r.Op {
		case syntax.RdrOut, syntax.AppOut, syntax.RdrClob, syntax.RdrAll, syntax.AppAll, syntax.RdrInOut:
			s.writes.create(s.written(r.Word), s.expand(r.Word.Parts, false).Text)
		}
	}
	switch c := statement.Cmd.(type) {
	case *syntax.CallExpr:
		s.call(c)
	case *syntax.DeclClause:
		for _, a := range c.Args {
			s.assign(a, c.Variant.Value == "export")
		}
	case *syntax.BinaryCmd:
		s.chain(c)
	case *syntax.Block:
		s.statements(c.Stmts)
	case *syntax.Subshell:
		s.inSubshell(func() { s.statements(c.Stmts) })
	case *syntax.TimeClause:
		if c.Stmt != nil {
			s.statement(c.Stmt)
		}
	case *syntax.IfClause:
		for ; c != nil; c = c.Else {
			s.maybe(slices.Concat(c.Cond, c.Then)...)
		}
	case *syntax.CaseClause:
		for _, item := range c.Items {
			s.maybe(item.Stmts...)
		}
	case *syntax.WhileClause:
		s.maybe(slices.Concat(c.Cond, c.Do)...)
	case *syntax.ForClause:
		if loop, ok := c.Loop.(*syntax.WordIter); ok {
			s.fields(loop.Items)
			s.vars[loop.Name.Value] = Word{}.unknown()
		}
		s.maybe(c.Do...)
	case *syntax.FuncDecl:
		if c.Name != nil {
			s.functions[c.Name.Value], s.bodies = true, append(s.bodies, body{c.Body, s.moves})
			if folderChange().MatchString(s.written(c.Body).Text) {
				s.dirs, s.isLost = nil, true
			}
		}
	}
}

func (s *shell) chain(c *syntax.BinaryCmd) {
	// A chain nests to the left, so this collects its later commands from the last to the second.
	first, rest := c.X, []*syntax.Stmt{c.Y}
	for inner, ok := first.Cmd.(*syntax.BinaryCmd); ok && inner.Op == c.Op; inner, ok = first.Cmd.(*syntax.BinaryCmd) {
		first, rest = inner.X, append(rest, inner.Y)
	}
	if slices.Reverse(rest); c.Op == syntax.AndStmt || c.Op == syntax.OrStmt {
		s.statements([]*syntax.Stmt{first})
		s.maybe(rest...)
		return
	}
	for _, part := range slices.Insert(rest, 0, first) {
		s.inSubshell(func() { s.statement(part) })
	}
}

// inSubshell reads code whose changes of folder do not last, and reports whether it made any.
// The variables that it sets are unknown afterwards.
func (s *shell) inSubshell(follow func()) (moved bool) {
	dirs, mark := s.dirs, len(s.assigned)
	s.nest(follow)
	for _, name := range s.assigned[mark:] {
		s.vars[name] = Word{}.unknown()
	}
	moved = !slices.Equal(dirs, s.dirs)
	s.dirs, s.assigned = dirs, s.assigned[:mark]
	return moved
}

// maybe reads statements that may or may not run. What they change is unknown afterwards.
func (s *shell) maybe(list ...*syntax.Stmt) {
	if s.inSubshell(func() { s.statements(list) }) {
		s.dirs = nil
	}
}

func (s *shell) assign(a *syntax.Assign, exports bool) {
	if a.Name == nil {
		return
	}
	name := a.Name.Value
	if s.exported[name] = s.exported[name] || exports; !a.Naked || !exports {
		s.vars[name], s.assigned = s.valueOf(a), append(s.assigned, name)
	}
}

func (s *shell) valueOf(a *syntax.Assign) Word {
	if a.Value == nil || a.Index != nil || a.Append {
		return s.written(a).unknown()
	}
	return s.expand(a.Value.Parts, false)
}

// lookup returns a variable's value, which is only a default if anything else could set the variable.
func (s *shell) lookup(name string) (Word, bool) {
	if value, ok := s.vars[name]; ok {
		return value.defaultIf(s.isOpen || s.mentions[name] > 1), true
	}
	value, ok := s.inherited(name)
	return value.defaultIf(s.isOpen || s.mentions[name] > 0), ok
}

// getenv is the environment of the programs that the shell starts.
func (s *shell) getenv(name string) (Word, bool) {
	if value, ok := s.vars[name]; ok && !s.exported[name] {
		return value.unknown(), true // It is exported only if the caller had exported it.
	}
	return s.lookup(name)
}
