package cmdline

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
)

// written returns the code of a node.
func (s *shell) written(node syntax.Node) Word { return s.between(node.Pos(), node.End(), 0) }

// between returns the code from start up to end, without a margin on both sides.
func (s *shell) between(start, end syntax.Pos, margin int) Word {
	to := max(min(int(end.Offset()), len(s.code.Text))-margin, 0)
	return s.code.Slice(min(int(start.Offset())+margin, to), to)
}

// fields expands words into arguments. The value of a variable outside quotes is split at white space.
func (s *shell) fields(words []*syntax.Word) []Word {
	var fields []Word
	for _, word := range words {
		var field []Word
		end := func() {
			if len(field) > 0 {
				fields, field = append(fields, join(field...)), nil
			}
		}
		for _, part := range word.Parts {
			value := s.expandPart(part, false)
			if _, splits := part.(*syntax.ParamExp); !splits {
				field = append(field, value)
				continue
			}
			done := 0
			for _, at := range nonBlank().FindAllStringIndex(value.Text, -1) {
				if at[0] > done {
					end()
				}
				field, done = append(field, value.Slice(at[0], at[1])), at[1]
			}
			if done < len(value.Text) {
				end()
			}
		}
		end()
	}
	return fields
}

var (
	nonBlank      = memo.Regexp(`\S+`)
	escape        = memo.Regexp(`(?s)\\.`)
	escapeInQuote = memo.Regexp("\\\\[\n$`\"\\\\]")
	braces        = memo.Regexp(`\{[^{}]*(,|\.\.)[^{}]*\}`)
	quotedPart    = memo.Regexp(quotedPattern)
	argument      = memo.Regexp(`(?:` + quotedPattern + `|\S)+`)
)

const quotedPattern = `\\.|'[^']*'|"(?:[^"\\]|\\.)*"`

// splitArgs splits a command that no shell reads. Only white space, quotes and backslashes are special.
func splitArgs(line Word) []Word {
	return lists.Map(argument().FindAllStringIndex(line.Text, -1), func(at []int) Word {
		return line.Slice(at[0], at[1]).replace(quotedPart(), func(quoted Word) Word {
			if quoted.Text[0] == '\\' {
				return unescape(quoted)
			}
			return quoted.Slice(1, len(quoted.Text)-1).replace(escapeInQuote(), unescape)
		})
	})
}

func (s *shell) expand(parts []syntax.WordPart, quoted bool) Word {
	var b builder
	for _, part := range parts {
		b.add(s.expandPart(part, quoted))
	}
	return b.word()
}

func (s *shell) expandPart(part syntax.WordPart, quoted bool) Word {
	switch p := part.(type) {
	case *syntax.Lit:
		if quoted {
			return s.written(p).replace(escapeInQuote(), unescape)
		}
		return s.written(p).replace(braces(), Word.unknown).replace(escape(), unescape)
	case *syntax.SglQuoted:
		if !p.Dollar {
			return s.between(p.Pos(), p.End(), 1)
		}
	case *syntax.DblQuoted:
		return s.expand(p.Parts, true)
	case *syntax.ParamExp:
		return s.spend(s.written(p), s.parameter(p))
	case *syntax.CmdSubst:
		return s.output(p)
	case *syntax.ProcSubst:
		s.inSubshell(func() { s.statements(p.Stmts) })
	}
	return s.written(part).unknown()
}

func unescape(escaped Word) Word {
	if strings.HasSuffix(escaped.Text, "\n") {
		return Word{}
	}
	return escaped.from(1)
}

func (s *shell) parameter(p *syntax.ParamExp) Word {
	written := s.written(p)
	if p.Param == nil || p.Excl || p.Length || p.Slice != nil || p.Repl != nil {
		return written.unknown()
	}
	name := p.Param.Value
	value, isSet := s.lookup(name)
	switch isSelf := s.isScript && (name == "0" || name == "BASH_SOURCE"); {
	case isSelf && p.Exp == nil:
		return written.standForPath(s.file.Path)
	case isSelf && strings.HasSuffix(written.Text, "%/*}"):
		return written.standForPath(s.dir)
	case name == "PWD" && p.Exp == nil:
		return s.workingDir(written)
	case p.Index != nil, p.Exp != nil && !slices.Contains(defaultOperators, p.Exp.Op):
	case isSet:
		return value
	case p.Exp != nil && p.Exp.Word != nil && syntax.ValidName(name): // The default of $1 is often only an example.
		if s.nest(func() { value = s.expand(p.Exp.Word.Parts, true) }); value.Text != "" {
			return value.defaultIf(true)
		}
	}
	return written.unknown()
}

var defaultOperators = []syntax.ParExpOperator{
	syntax.DefaultUnset, syntax.DefaultUnsetOrNull, syntax.AssignUnset, syntax.AssignUnsetOrNull,
}

func (s *shell) workingDir(written Word) Word {
	if len(s.dirs) != 1 {
		return written.unknown()
	}
	return written.standForPath(s.dirs[0])
}

// output returns what $(...) prints. It knows only the usual ways in which a script finds its own folder.
func (s *shell) output(c *syntax.CmdSubst) Word {
	written := s.written(c)
	value := written.unknown()
	if len(c.Stmts) == 0 {
		return value
	}
	moves := s.moves
	s.inSubshell(func() {
		last := c.Stmts[len(c.Stmts)-1]
		s.statements(c.Stmts[:len(c.Stmts)-1])
		if chain, ok := last.Cmd.(*syntax.BinaryCmd); ok && chain.Op == syntax.AndStmt {
			s.statement(chain.X)
			last = chain.Y
		}
		call, ok := last.Cmd.(*syntax.CallExpr)
		if !ok || len(call.Args) == 0 || !pathPrograms[call.Args[0].Lit()] {
			s.statement(last)
			return
		}
		s.moves = moves // No function is called from the other folder.
		operands := slices.DeleteFunc(s.fields(call.Args[1:]), func(w Word) bool { return isFlag(w.Text) })
		switch name := call.Args[0].Lit(); {
		case name == "pwd":
			value = s.workingDir(written)
		case name == "git":
			if strings.Contains(written.Text, "rev-parse --show-toplevel") {
				value = written.standForPath(s.root)
			}
		case len(operands) != 1 || !operands[0].certain().IsLiteral() || !path.IsAbs(operands[0].Text):
		case name == "dirname":
			value = written.StandFor(path.Dir(operands[0].Text))
		default:
			value = written.StandFor(path.Clean(operands[0].Text))
		}
	})
	return value
}

var pathPrograms = setOf("dirname git pwd readlink realpath")
