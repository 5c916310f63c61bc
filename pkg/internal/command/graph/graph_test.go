package graph

import (
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/lint/report"
)

// graphOf returns a graph of all that lies below root.
func graphOf(root *Group) *Graph {
	graph, seen := &Graph{Title: "inventory", Groups: []*Group{root}}, map[*Group]bool{}
	for i := 0; i < len(graph.Groups); i++ {
		graph.Findings = append(graph.Findings, graph.Groups[i].Findings...)
		for _, child := range graph.Groups[i].Children {
			if !seen[child] {
				seen[child], graph.Groups = true, append(graph.Groups, child)
			}
		}
	}
	return graph
}

func parent(name string, hostCount int, children ...*Group) *Group {
	return &Group{Name: name, HostCount: hostCount, Children: children}
}

func leaf(name string, hosts ...string) *Group {
	return &Group{Name: name, Hosts: hosts, HostCount: len(hosts)}
}

func numbered(format string, first, last int) []string {
	var names []string
	for n := first; n <= last; n++ {
		names = append(names, fmt.Sprintf(format, n))
	}
	return names
}

func at(file string, line int) report.Place { return report.Place{File: file, Line: line} }

func shop() *Graph {
	web, db := leaf("web", numbered("web%02d", 1, 20)...), leaf("db-main", "pg1")
	web.Plays = []Play{{Name: "Deploy", Place: at("site.yml", 3)}, {Place: at("site.yml", 9)}}
	db.Mismatched, db.Findings = true, []*Finding{
		{
			Brief: report.Brief{
				Rule:     "group-mismatch",
				Severity: "error",
				Message:  `group "db-main" should be "db_main"`,
				Place:    at("hosts.ini", 7),
			},
			Name:    "db-main",
			Details: []string{"1 play skips pg1"},
			Related: []Related{},
		},
	}
	app := parent("app", 21, web, db)
	return graphOf(
		parent(
			"all",
			21,
			parent("prod", 21, app, &Group{Name: "cache", Empty: true}),
			parent("eu", 21, app),
			&Group{Name: "debian", RunTime: true},
		),
	)
}

const oddName = "a\x1b[2J\n\"]; \\N &lt; `*b*` _c_ #35; {{data}}</script><img src=x><!--"

func oddGraph() *Graph {
	g := leaf(oddName, oddName)
	g.Plays, g.Findings = []Play{{Name: oddName, Place: at(oddName, 1)}}, []*Finding{{
		Brief:   report.Brief{Severity: "note", Message: oddName, Place: at(oddName, 0)},
		Details: []string{oddName}, Related: []Related{{at(oddName, 2), oddName}},
	}}
	graph := graphOf(parent("all", 1, g))
	graph.Title = "</title>" + oddName
	return graph
}

func diamonds(levels int) *Graph {
	pair := []*Group{leaf("left", "h1"), leaf("right", "h2")}
	for n := range levels {
		pair = []*Group{parent(fmt.Sprint("a", n), 2, pair...), parent(fmt.Sprint("b", n), 2, pair...)}
	}
	return graphOf(parent("all", 2, pair...))
}

func chain(levels int) *Graph {
	g := leaf("bottom", "h1")
	for n := range levels {
		g = parent(fmt.Sprint("g", levels-n), 1, g)
	}
	return graphOf(parent("all", 1, g))
}

// fleet has 20 sites of 100 racks of 50 hosts.
func fleet() *Graph {
	all := parent("all", 100_000)
	for s := range 20 {
		site := parent(fmt.Sprint("site_", s), 5000)
		for r := s * 100; r < s*100+100; r++ {
			site.Children = append(site.Children, leaf(fmt.Sprint("rack_", r), numbered("node%05d", r*50, r*50+49)...))
		}
		all.Children = append(all.Children, site)
	}
	return graphOf(all)
}

func render(t *testing.T, format string, graph *Graph) string {
	t.Helper()
	var out strings.Builder
	if err := Write(&out, format, graph); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func wantSame(t *testing.T, want, got any) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestTree(t *testing.T) {
	wantSame(t, `all (21 hosts)
├── prod (21 hosts)
│   ├── app (21 hosts)
│   │   ├── web (20 hosts): web[01:20]
│   │   │     used by "Deploy" and site.yml:9
│   │   └── db-main (1 host, mismatched): pg1
│   │         hosts.ini:7: error: group "db-main" should be "db_main" [group-mismatch]
│   └── cache (empty)
├── eu (21 hosts)
│   └── app (21 hosts, see above)
└── debian (no known hosts, run-time)
`, render(t, "tree", shop()))
}

func TestTreeFoldsOnlyALongChainWithNothingToShow(t *testing.T) {
	graph := chain(20_000)
	graph.Groups[100].Hosts = []string{"h1"}
	wantSame(t, `all (1 host)
└── … 99 groups, each the only child of the one before
    └── g100 (1 host): h1
        └── … 19900 groups, each the only child of the one before
            └── bottom (1 host): h1
`, render(t, "tree", graph))
	wantSame(t, longestChain+2, strings.Count(render(t, "tree", chain(longestChain)), "(1 host)"))
}

func TestTreeDrawsEachGroupOfADeepGraphOnce(t *testing.T) {
	crowded := chain(20_000)
	for _, g := range crowded.Groups {
		g.Hosts = []string{"h1"}
	}
	for _, graph := range []*Graph{diamonds(60), crowded} {
		var drawn []string
		for line := range strings.Lines(render(t, "tree", graph)) {
			if len([]rune(line)) > 120 {
				t.Fatalf("long line %q", line)
			}
			if name, rest, ok := strings.Cut(
				strings.TrimLeft(line, "│├└─ "),
				" (",
			); ok &&
				!strings.Contains(rest, "see ") {
				drawn = append(drawn, name)
			}
		}
		names := lists.Map(graph.Groups, func(g *Group) string { return g.Name })
		wantSame(t, slices.Sorted(slices.Values(names)), slices.Sorted(slices.Values(drawn)))
	}
}

func TestJSON(t *testing.T) {
	var got struct {
		Version int
		Groups  []json.RawMessage
	}
	if err := json.Unmarshal([]byte(render(t, "json", shop())), &got); err != nil {
		t.Fatal(err)
	}
	compact, _ := json.Marshal([]json.RawMessage{got.Groups[0], got.Groups[7]})
	wantSame(t, []int{1, 8}, []int{got.Version, len(got.Groups)})
	wantSame(t, `[{"name":"all","status":"present","why":"","children":["prod","eu","debian"],`+
		`"hosts":[],"host_count":21,`+
		`"empty":false,"run_time":false,"mismatched":false,"plays":[],"inherited_plays":[],"findings":[]},`+
		`{"name":"db-main","status":"present","why":"","children":[],`+
		`"hosts":["pg1"],"host_count":1,"empty":false,"run_time":false,"mismatched":true,`+
		`"plays":[],"inherited_plays":[],`+
		`"findings":[{"rule":"group-mismatch","severity":"error",`+
		`"message":"group \"db-main\" should be \"db_main\"",`+
		`"file":"hosts.ini","line":7,`+
		`"name":"db-main","details":["1 play skips pg1"],"related":[]}]}]`, string(compact))
	wantSame(t, true, strings.Contains(string(got.Groups[6]), `"name": "Deploy"`))
}

func TestMermaid(t *testing.T) {
	wantSame(t, `flowchart LR
  g0("all<br>21 hosts")
  g1("prod<br>21 hosts")
  g2("eu<br>21 hosts")
  g3("debian<br>no known hosts, run-time"):::runtime
  g4("app<br>21 hosts")
  g5("cache<br>empty"):::empty
  g6("web<br>20 hosts<br>web#91;01#58;20#93;<br>used by 2 plays")
  g7("db-main<br>1 host, mismatched<br>pg1"):::mismatched
  g0 --> g1
  g0 --> g2
  g0 --> g3
  g1 --> g4
  g1 --> g5
  g2 --> g4
  g4 --> g6
  g4 --> g7
  classDef empty fill:#f6f7f9,stroke:#8893a4,color:#5d6879,stroke-dasharray:4 3
  classDef runtime fill:#f3eeff,stroke:#7447d1,color:#1b2330
  classDef mismatched fill:#fff0ef,stroke:#c92f2a,color:#1b2330
`, render(t, "mermaid", shop()))
	wantSame(t, "#34;#41;#60;b#62;#96;#95;é_b#95;#35;1#59;", escapeMermaid("\")<b>`_é_b_#1;"))
}

func TestGraphvizRendersTheDOT(t *testing.T) {
	if _, err := exec.LookPath("dot"); err != nil {
		t.Skip(err)
	}
	graph := shop()
	graph.Groups[1].Name, graph.Groups[2].Name = oddName, strings.Repeat("é", 20_000)
	cmd := exec.Command("dot", "-Tsvg")
	cmd.Stdin = strings.NewReader(render(t, "dot", graph))
	out, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	var svg struct {
		Shapes []struct {
			Title string   `xml:"title"`
			Lines []string `xml:"text"`
		} `xml:"g>g"`
	}
	if err := xml.Unmarshal(out, &svg); err != nil {
		t.Fatal(err)
	}
	shapes := map[string]string{}
	for _, shape := range svg.Shapes {
		shapes[shape.Title] = strings.Join(shape.Lines, "|")
	}
	wantSame(t, map[string]string{
		"g0": "all|21 hosts", "g1": visibleOddName + "|21 hosts", "g2": strings.Repeat("é", boxWidth) + "…|21 hosts",
		"g3": "debian|no known hosts, run-time", "g4": "app|21 hosts", "g5": "cache|empty",
		"g6": "web|20 hosts|web[01:20]|used by 2 plays", "g7": "db-main|1 host, mismatched|pg1",
		"g0->g1": "", "g0->g2": "", "g0->g3": "", "g1->g4": "", "g1->g5": "", "g2->g4": "", "g4->g6": "", "g4->g7": "",
	}, shapes)
}

var visibleOddName = strings.NewReplacer("\x1b", `\x1b`, "\n", `\n`).Replace(oddName)

func TestNoFormatPassesOnAControlCharacter(t *testing.T) {
	for _, format := range Formats {
		if out := render(t, format, oddGraph()); strings.Contains(out, "\x1b") || strings.Contains(out, "2J\n") {
			t.Errorf("%s does", format)
		}
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, io.ErrShortWrite }

func TestWriteReportsFailure(t *testing.T) {
	for _, format := range Formats {
		if err := Write(fullDisk{}, format, shop()); !errors.Is(err, io.ErrShortWrite) {
			t.Errorf("%s: got %v", format, err)
		}
	}
	wantSame(
		t,
		`format "png" is not one of tree, json, dot, mermaid, html`,
		fmt.Sprint(Write(io.Discard, "png", shop())),
	)
}

func BenchmarkWrite(b *testing.B) {
	for name, graph := range map[string]*Graph{"diamonds": diamonds(60), "chain": chain(20_000), "fleet": fleet()} {
		for _, format := range Formats {
			b.Run(name+"/"+format, func(b *testing.B) {
				for b.Loop() {
					if err := Write(io.Discard, format, graph); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
