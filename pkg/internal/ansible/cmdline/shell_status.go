package cmdline

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"

	"github.com/invcheck/invcheck/pkg/internal/base/memo"
)

// statuses follows the exit statuses of a script's commands, to find those that it requires to fail.
type statuses struct {
	// of gives the command whose status a variable holds. The latest command is under "?".
	of       map[string]*syntax.CallExpr
	mustFail map[*syntax.CallExpr]bool
}

var (
	statusValue = memo.Regexp(`^"?\$\?"?$`)
	statusTest  = memo.Regexp(`^(?:\[\[?|test|\(\() *"?\$?\{?(\w+|\?)\}?"? +(-eq|==?|-ne|!=) +"?0"? *[\])]*$`)
)

// surveyStatus must get the nodes in the order in which they are written.
func (s *shell) surveyStatus(node syntax.Node) {
	switch n := node.(type) {
	case *syntax.Assign:
		if n.Name != nil && n.Value != nil && statusValue().MatchString(s.written(n.Value).Text) {
			s.statuses.of[n.Name.Value] = s.statuses.of["?"]
		} else if n.Name != nil {
			delete(s.statuses.of, n.Name.Value)
		}
	case *syntax.CallExpr:
		if len(n.Args) > 0 {
			s.statuses.of["?"] = n
		}
	case *syntax.IfClause:
		if len(n.Cond) == 1 {
			s.noteBranch(n.Cond[0], true, n.Then...)
			if n.Else != nil && n.Else.Cond == nil {
				s.noteBranch(n.Cond[0], false, n.Else.Then...)
			}
		}
	case *syntax.BinaryCmd:
		if n.Op == syntax.AndStmt || n.Op == syntax.OrStmt {
			s.noteBranch(n.X, n.Op == syntax.AndStmt, n.Y)
		}
	}
}

// noteBranch records a command if its success gives the condition that outcome, and the branch then ends the script
// with an error.
func (s *shell) noteBranch(condition *syntax.Stmt, outcome bool, branch ...*syntax.Stmt) {
	if !slices.ContainsFunc(branch, exitsWithError) || condition.Cmd == nil {
		return
	}
	command, _ := condition.Cmd.(*syntax.CallExpr)
	onSuccess := !condition.Negated
	if test := statusTest().FindStringSubmatch(s.written(condition.Cmd).Text); test != nil {
		command, onSuccess = s.statuses.of[test[1]], onSuccess == (test[2] != "-ne" && test[2] != "!=")
	}
	if onSuccess == outcome {
		s.statuses.mustFail[command] = true
	}
}

func exitsWithError(statement *syntax.Stmt) bool {
	switch c := statement.Cmd.(type) {
	case *syntax.Block:
		return slices.ContainsFunc(c.Stmts, exitsWithError)
	case *syntax.CallExpr:
		return len(c.Args) == 2 && c.Args[0].Lit() == "exit" && c.Args[1].Lit() != "" && c.Args[1].Lit() != "0"
	}
	return false
}
