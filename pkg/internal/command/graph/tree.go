package graph

import (
	"fmt"
	"io"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/command/plan"
	"github.com/invcheck/invcheck/pkg/internal/lint/report"
)

const (
	// treeHosts is how many hosts and ranges one line names.
	treeHosts = 6
	// treeDepth is the deepest indent. What lies below goes on as a tree of its own.
	treeDepth = 16
	// longestChain is the most groups in a row that are drawn although they only lead to the next.
	longestChain = 8
)

type treeWriter struct {
	out     io.Writer
	parents map[*Group]int
	// shown says where the content of a group that was met before is: "above" or "below".
	shown map[*Group]string
	// roots are the trees still to draw.
	roots []*Group
}

func writeTree(out io.Writer, graph *Graph) {
	t := treeWriter{out: out, parents: map[*Group]int{}, shown: map[*Group]string{}}
	for _, g := range graph.Groups {
		for _, child := range g.Children {
			t.parents[child]++
		}
	}
	for _, g := range graph.Groups {
		if t.parents[g] == 0 {
			t.roots = append(t.roots, g)
		}
	}
	for i := 0; i < len(t.roots); i++ {
		if i > 0 {
			fmt.Fprintln(out)
		}
		delete(t.shown, t.roots[i])
		t.group(t.roots[i], "", "", 0)
	}
	if rest := graph.findingsBesideNoGroup(); len(rest)+len(graph.foldedLines) > 0 {
		fmt.Fprintln(out)
		for _, f := range rest {
			t.say("%s", f.Brief)
		}
		for _, line := range graph.foldedLines {
			t.say("not shown: %s; --format json lists each", line)
		}
	}
}

func (t *treeWriter) say(format string, args ...any) {
	fmt.Fprintln(t.out, report.Line(fmt.Sprintf(format, args...)))
}

// group draws g and all below it. lead starts its own line, and indent the others.
func (t *treeWriter) group(g *Group, lead, indent string, depth int) {
	if t.shown[g] == "" && depth >= treeDepth && len(g.Children) > 0 {
		t.shown[g], t.roots = "below", append(t.roots, g)
	}
	head := fmt.Sprintf("%s%s (%s", lead, g.Name, g.summary())
	if where := t.shown[g]; where != "" && len(g.Hosts)+len(g.Children)+len(g.Plays)+len(g.Findings) > 0 {
		t.say("%s, see %s)", head, where)
		return
	}
	t.shown[g] = "above"
	if len(g.Hosts) > 0 {
		t.say("%s): %s", head, report.FoldHosts(g.Hosts, treeHosts))
	} else {
		t.say("%s)", head)
	}
	t.notes(g, indent)

	if last, skipped := t.chain(g); skipped > longestChain {
		t.say("%s└── … %d groups, each the only child of the one before", indent, skipped)
		g, indent, depth = last, indent+"    ", depth+1
	}
	for i, child := range g.Children {
		if i < len(g.Children)-1 {
			t.group(child, indent+"├── ", indent+"│   ", depth+1)
		} else {
			t.group(child, indent+"└── ", indent+"    ", depth+1)
		}
	}
}

func (t *treeWriter) notes(g *Group, indent string) {
	if len(g.Children) > 0 {
		indent += "│ "
	} else {
		indent += "  "
	}
	users, others := g.splitPlays()
	if len(users) > 0 {
		t.say("%sused by %s", indent, diag.List(lists.Map(users, Play.label)))
	}
	if len(others) > 0 {
		var defaults []string
		for _, play := range others {
			defaults = append(defaults, plan.AssumedDefaults(play.followed)...)
		}
		t.say("%sleft out of %s%s", indent, diag.List(lists.Map(others, Play.label)), plan.Assuming(lists.Unique(defaults)))
	}
	for _, f := range g.Findings {
		if !f.isFolded {
			t.say("%s%s", indent, f.Brief)
		}
	}
}

// chain follows the groups below g that have one parent, one child and nothing else to show.
func (t *treeWriter) chain(g *Group) (last *Group, length int) {
	for ; len(g.Children) == 1; length++ {
		next := g.Children[0]
		hasMoreToShow := next.RunTime || next.Mismatched || len(next.Hosts)+len(next.Plays)+len(next.Findings) > 0
		if t.parents[next] > 1 || len(next.Children) != 1 || hasMoreToShow {
			break
		}
		g = next
	}
	return g, length
}
