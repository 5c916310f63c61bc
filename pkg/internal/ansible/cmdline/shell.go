package cmdline

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"mvdan.cc/sh/v3/syntax"
)

// maxDepth is how deeply blocks, calls and variables are followed.
const maxDepth = 64

// shell follows a script from top to bottom, and keeps what is certain about its folder and its variables.
type shell struct {
	*reader
	// self is the value of $0, or "".
	self string
	// code is the text that the positions of the syntax tree refer to.
	code Word

	dirs   []string
	pushed [][]string
	// vars are the script's own, and inherited gives the environment that it starts with.
	vars      map[string]variable
	inherited func(name string) (Word, bool)
	// undo lists the earlier state of each variable that was set.
	undo []change
	// sourced counts the pieces of code that ran in this shell and were not read.
	sourced     int
	exportsAll  bool
	afterOthers bool
	functions   map[string]*function
	depth       int
}

type variable struct {
	value    Word
	exported bool
	// sourced is the shell's count when the variable was set.
	sourced int
}

type change struct {
	name    string
	earlier variable
	existed bool
}

type function struct {
	body   *syntax.Stmt
	code   Word
	called bool
	// assigned and moves say what a call does to the caller's variables and folder.
	assigned []string
	moves    bool
}

func (r *reader) newShell(dirs []string) *shell {
	return &shell{
		reader: r, dirs: dirs, vars: map[string]variable{}, functions: map[string]*function{},
		inherited: func(string) (Word, bool) { return Word{}, false },
	}
}

// run follows a piece of code. What cannot be parsed may have done anything.
func (s *shell) run(code Word) {
	if s.budget -= len(code.Text) + 1; s.budget < 0 {
		return
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(validText(code.Text)), "")
	if err != nil {
		line := code.Span().From().Line
		if fault, ok := errors.AsType[syntax.ParseError](err); ok && int(fault.Pos.Offset()) < len(code.Text) {
			line = code.from(int(fault.Pos.Offset())).Span().From().Line
		}
		s.fail(code, fmt.Errorf("line %d is not shell code that can be read", line))
		s.loseTrack()
		return
	}
	outer := s.code
	s.code = code
	s.statements(file.Stmts)
	s.code = outer
}

func (s *shell) loseTrack() {
	s.dirs, s.afterOthers = nil, true
	s.sourced++
}

// validText replaces each byte that is not UTF-8, which a shell takes and its parser does not.
func validText(text string) string {
	if utf8.ValidString(text) {
		return text
	}
	valid := []byte(text)
	for i, r := range text {
		if r == utf8.RuneError && !strings.HasPrefix(text[i:], string(utf8.RuneError)) {
			valid[i] = '?'
		}
	}
	return string(valid)
}

func (s *shell) statements(list []*syntax.Stmt) {
	if s.depth++; s.depth <= maxDepth {
		for _, statement := range list {
			if mayHaveMoved := s.statement(statement); mayHaveMoved {
				s.dirs = nil
			}
		}
	}
	s.depth--
}

// statement follows one statement, and tells whether it changed the folder only on some condition.
func (s *shell) statement(statement *syntax.Stmt) (mayHaveMoved bool) {
	for _, redirect := range statement.Redirs {
		s.redirect(redirect)
	}
	switch c := statement.Cmd.(type) {
	case *syntax.CallExpr:
		s.call(c)
	case *syntax.DeclClause:
		s.declare(c)
	case *syntax.BinaryCmd:
		return s.chain(c)
	case *syntax.Block:
		s.statements(c.Stmts)
	case *syntax.Subshell:
		s.apart(func() { s.statements(c.Stmts) })
	case *syntax.TimeClause:
		return c.Stmt != nil && s.statement(c.Stmt)
	case *syntax.IfClause:
		var branches [][]*syntax.Stmt
		for ; c != nil; c = c.Else {
			s.statements(c.Cond)
			branches = append(branches, c.Then)
		}
		s.oneOf(branches...)
	case *syntax.CaseClause:
		var branches [][]*syntax.Stmt
		for _, item := range c.Items {
			branches = append(branches, item.Stmts)
		}
		s.oneOf(branches...)
	case *syntax.WhileClause:
		s.forgetAssigned(c)
		s.statements(c.Cond)
		s.oneOf(c.Do)
	case *syntax.ForClause:
		s.forgetAssigned(c)
		if loop, ok := c.Loop.(*syntax.WordIter); ok {
			s.fields(loop.Items)
		}
		s.oneOf(c.Do)
	case *syntax.FuncDecl:
		if c.Name != nil {
			s.functions[c.Name.Value] = &function{body: c.Body, code: s.code}
		}
	case *syntax.ArithmCmd, *syntax.LetClause:
		s.forgetAssigned(c)
	}
	return false
}

func (s *shell) chain(c *syntax.BinaryCmd) (mayHaveMoved bool) {
	switch c.Op {
	case syntax.AndStmt:
		mayHaveMoved = s.statement(c.X)
		dirs, mark := s.dirs, len(s.undo)
		s.statement(c.Y)
		for _, name := range s.assignedSince(mark) { // Later commands of the chain see the value, and those after it may not.
			s.set(name, s.vars[name].value.asDefault())
		}
		return mayHaveMoved || !slices.Equal(dirs, s.dirs)
	case syntax.OrStmt:
		mayHaveMoved = s.statement(c.X)
		s.oneOf([]*syntax.Stmt{c.Y})
		return mayHaveMoved
	}
	s.apart(func() { s.statement(c.X) })
	s.apart(func() { s.statement(c.Y) })
	return false
}

// apart follows code as a subshell runs it, and returns what it changed there.
func (s *shell) apart(follow func()) (assigned []string, moved bool) {
	dirs, pushed, mark := s.dirs, slices.Clip(s.pushed), len(s.undo)
	s.pushed = pushed
	follow()
	assigned, moved = s.assignedSince(mark), !slices.Equal(dirs, s.dirs)
	for _, c := range slices.Backward(s.undo[mark:]) {
		if s.vars[c.name] = c.earlier; !c.existed {
			delete(s.vars, c.name)
		}
	}
	s.dirs, s.pushed, s.undo = dirs, slices.Clip(pushed), s.undo[:mark]
	return assigned, moved
}

// oneOf follows branches of which any one may run, or none. What one of them changes is unknown afterwards.
func (s *shell) oneOf(branches ...[]*syntax.Stmt) {
	var changed []string
	anyMoved := false
	for _, branch := range branches {
		assigned, moved := s.apart(func() { s.statements(branch) })
		changed, anyMoved = append(changed, assigned...), anyMoved || moved
	}
	if s.forget(changed...); anyMoved {
		s.dirs = nil
	}
}

func (s *shell) assignedSince(mark int) []string {
	var names []string
	for _, c := range s.undo[mark:] {
		names = append(names, c.name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (s *shell) set(name string, value Word) {
	earlier, existed := s.vars[name]
	_, inherited := s.inherited(name)
	s.undo = append(s.undo, change{name, earlier, existed})
	s.vars[name] = variable{value, earlier.exported || inherited || s.exportsAll, s.sourced}
}

func (s *shell) export(name string, value Word) {
	s.set(name, value)
	s.vars[name] = variable{value, true, s.sourced}
}

func (s *shell) forget(names ...string) {
	for _, name := range names {
		s.set(name, Word{}.unknown())
	}
}

// forgetAssigned makes unknown each variable that a loop or a sum sets, since its next round starts with another value.
func (s *shell) forgetAssigned(node syntax.Node) {
	syntax.Walk(node, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.Assign:
			if n.Name != nil {
				s.forget(n.Name.Value)
			}
		case *syntax.WordIter:
			s.forget(n.Name.Value)
		case *syntax.UnaryArithm:
			s.forgetOperand(n.X)
		case *syntax.BinaryArithm:
			s.forgetOperand(n.X)
		}
		return true
	})
}

func (s *shell) forgetOperand(operand syntax.ArithmExpr) {
	if word, ok := operand.(*syntax.Word); ok {
		s.forget(word.Lit())
	}
}

// lookup returns a variable's value. One that was set before code that was not read is only a default.
func (s *shell) lookup(name string) (variable, bool) {
	v, ok := s.vars[name]
	if !ok {
		v.value, ok = s.inherited(name)
		v.exported = true
	}
	if v.sourced < s.sourced {
		v.value = v.value.asDefault()
	}
	return v, ok
}

func (s *shell) assign(a *syntax.Assign) Word {
	switch {
	case a.Array != nil || a.Index != nil || a.Append:
		return s.written(a).unknown()
	case a.Value == nil:
		return Word{}
	}
	return s.expand(a.Value.Parts, false)
}

func (s *shell) declare(c *syntax.DeclClause) {
	for _, a := range c.Args {
		switch exports := c.Variant.Value == "export"; {
		case a.Name == nil:
			if a.Value != nil && !s.expand(a.Value.Parts, false).IsLiteral() { // As in export $(cat .env).
				s.sourced++
			}
		case a.Naked && exports:
			if v, ok := s.lookup(a.Name.Value); ok {
				s.export(a.Name.Value, v.value)
			}
		case a.Naked:
			s.forget(a.Name.Value)
		case exports:
			s.export(a.Name.Value, s.assign(a))
		default:
			s.set(a.Name.Value, s.assign(a))
		}
	}
}

func (s *shell) redirect(r *syntax.Redirect) {
	switch r.Op {
	case syntax.RdrOut, syntax.AppOut, syntax.RdrClob, syntax.RdrAll, syntax.AppAll, syntax.RdrInOut:
		s.writes.make(s.written(r.Word), s.expand(r.Word.Parts, false).Text)
	}
}

// callFunction follows a function where it is first called. A later call only makes unknown what the first one changed.
func (s *shell) callFunction(f *function) {
	if f.called {
		if s.forget(f.assigned...); f.moves {
			s.dirs = nil
		}
		s.budget -= len(f.assigned)
		return
	}
	dirs, mark, outer := s.dirs, len(s.undo), s.code
	f.called, s.code = true, f.code
	s.statements([]*syntax.Stmt{f.body})
	f.assigned, f.moves, s.code = s.assignedSince(mark), !slices.Equal(dirs, s.dirs), outer
}

// runUncalled follows the functions that no line calls by name, as the script leaves things.
func (s *shell) runUncalled() {
	for _, name := range slices.Sorted(maps.Keys(s.functions)) {
		if f := s.functions[name]; !f.called {
			s.apart(func() { s.callFunction(f) })
		}
	}
}
