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
	// treeHosts is the most hosts and ranges on one line.
	treeHosts = 6
	// treeDepth is the deepest indentation. Deeper groups are drawn as a separate tree.
	treeDepth = 16
	// longestChain is the longest chain of only children that is drawn in full.
	longestChain = 8
)

type treeWriter struct {
	out     io.Writer
	parents map[*Group]int
	// shown says where a group that was already visited is drawn: "above" or "below".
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
	if rest := graph.unattachedFindings(); len(rest)+len(graph.foldedLines) > 0 {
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

// group draws g and its descendants. lead is the prefix of its own line, and indent is that of the others.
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
		labels := diag.List(lists.Map(others, Play.label))
		t.say("%sleft out of %s%s", indent, labels, plan.Assuming(lists.Unique(defaults)))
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
