package graph

import (
	"fmt"
	"io"
	"strings"
	"unicode"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/lint/report"
)

const (
	// boxHosts is the most hosts and ranges in a group's box.
	boxHosts = 2
	// boxWidth is the most characters on one line of a box. Graphviz refuses very long text.
	boxWidth = 120
)

// boxLines returns the text in a group's box, each line passed through escape.
func boxLines(g *Group, escape func(string) string) []string {
	lines := []string{report.Safe(g.Name), g.summary()}
	if len(g.Hosts) > 0 {
		lines = append(lines, report.FoldHosts(g.Hosts, boxHosts))
	}
	if users, _ := g.splitPlays(); len(users) > 0 {
		lines = append(lines, "used by "+diag.Count(len(users), "play"))
	}
	return lists.Map(lines, func(line string) string {
		if runes := []rune(line); len(runes) > boxWidth {
			line = string(runes[:boxWidth]) + "…"
		}
		return escape(line)
	})
}

// boxStyle is the appearance of a box. The colours are those of the web page's light theme.
type boxStyle struct {
	name, fill, line, text string
	dashed                 bool
}

var (
	plainStyle      = boxStyle{"plain", "#ffffff", "#8893a4", "#1b2330", false}
	emptyStyle      = boxStyle{"empty", "#f6f7f9", "#8893a4", "#5d6879", true}
	runTimeStyle    = boxStyle{"runtime", "#f3eeff", "#7447d1", "#1b2330", false}
	mismatchedStyle = boxStyle{"mismatched", "#fff0ef", "#c92f2a", "#1b2330", false}
)

func styleOf(g *Group) boxStyle {
	switch {
	case g.Mismatched:
		return mismatchedStyle
	case g.RunTime:
		return runTimeStyle
	case g.Empty:
		return emptyStyle
	}
	return plainStyle
}

// writeEdges prints a line for each parent and child, given their numbers.
func writeEdges(out io.Writer, graph *Graph, format string) {
	numbers := graph.numbers()
	for i, g := range graph.Groups {
		for _, child := range g.Children {
			fmt.Fprintf(out, format, i, numbers[child])
		}
	}
}

// Graphviz reads entities such as &lt; in every label.
var dotEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;")

func writeDOT(out io.Writer, graph *Graph) {
	fmt.Fprintf(out, `digraph inventory {
  rankdir=LR;
  node [shape=box, fontname="Helvetica", fontsize=11, margin="0.15,0.08", %s];
  edge [color=%q, arrowsize=0.7];
`, plainStyle.dot(), plainStyle.line)
	for i, g := range graph.Groups {
		fmt.Fprintf(out, `  g%d [label="%s"`, i, strings.Join(boxLines(g, dotEscaper.Replace), `\n`))
		if l := styleOf(g); l != plainStyle {
			fmt.Fprint(out, ", ", l.dot())
		}
		fmt.Fprintln(out, "];")
	}
	writeEdges(out, graph, "  g%d -> g%d;\n")
	fmt.Fprintln(out, "}")
}

func (l boxStyle) dot() string {
	style := "rounded,filled"
	if l.dashed {
		style += ",dashed"
	}
	return fmt.Sprintf("style=%q, fillcolor=%q, color=%q, fontcolor=%q", style, l.fill, l.line, l.text)
}

func writeMermaid(out io.Writer, graph *Graph) {
	fmt.Fprintln(out, "flowchart LR")
	for i, g := range graph.Groups {
		fmt.Fprintf(out, `  g%d("%s")`, i, strings.Join(boxLines(g, escapeMermaid), "<br>"))
		if l := styleOf(g); l != plainStyle {
			fmt.Fprint(out, ":::", l.name)
		}
		fmt.Fprintln(out)
	}
	writeEdges(out, graph, "  g%d --> g%d\n")
	for _, l := range []boxStyle{emptyStyle, runTimeStyle, mismatchedStyle} {
		fmt.Fprintf(out, "  classDef %s fill:%s,stroke:%s,color:%s", l.name, l.fill, l.line, l.text)
		if l.dashed {
			fmt.Fprint(out, ",stroke-dasharray:4 3")
		}
		fmt.Fprintln(out)
	}
}

// escapeMermaid replaces with an entity every character that Mermaid could read as syntax, HTML, Markdown or an icon.
func escapeMermaid(text string) string {
	var out strings.Builder
	runes := []rune(text)
	isAlphanumeric := func(i int) bool {
		return i >= 0 && i < len(runes) && (unicode.IsLetter(runes[i]) || unicode.IsDigit(runes[i]))
	}
	for i, c := range runes {
		inWord := isAlphanumeric(i-1) && isAlphanumeric(i+1)
		if isAlphanumeric(i) || c == ' ' || c == ',' || inWord && strings.ContainsRune("_-.", c) {
			out.WriteRune(c)
		} else {
			fmt.Fprintf(&out, "#%d;", c)
		}
	}
	return out.String()
}
