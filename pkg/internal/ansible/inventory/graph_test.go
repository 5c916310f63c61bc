package inventory

import (
	"flag"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/base/testtree"
)

// oneFile serves text as every file of the project that holds it, so that many loads need no disk writes.
type oneFile struct {
	source.Disk
	text string
}

func (f oneFile) ReadFile(string) ([]byte, error) { return []byte(f.text), nil }

func loadText(t testing.TB, o Options, name, text string) *Inventory {
	o.Tree = source.NewTree(oneFile{text: text})
	return Load(t.Context(), []string{name}, o)
}

const bothFormats = "-- hosts.ini --\n-- hosts.yml --\n"

// design is an inventory as sets: the hosts and the children of groups g0, g1 and so on.
type design struct{ hosts, children [][]int }

func drawDesign(t *rapid.T) design {
	var d design
	count := rapid.IntRange(1, 7).Draw(t, "groups")
	for range count {
		d.hosts = append(d.hosts, rapid.SliceOfNDistinct(rapid.IntRange(0, 9), 0, 4, rapid.ID).Draw(t, "hosts"))
		d.children = append(d.children,
			rapid.SliceOfNDistinct(rapid.IntRange(0, count-1), 0, min(count, 2), rapid.ID).Draw(t, "children"))
	}
	return d
}

func (d design) texts() (ini, yaml string) {
	for g := range d.hosts {
		ini, yaml = ini+fmt.Sprintf("[g%d]\n", g), yaml+fmt.Sprintf("g%d:\n  hosts:\n", g)
		for _, h := range d.hosts[g] {
			ini, yaml = ini+fmt.Sprintf("h%d\n", h), yaml+fmt.Sprintf("    h%d:\n", h)
		}
		ini, yaml = ini+fmt.Sprintf("[g%d:children]\n", g), yaml+"  children:\n"
		for _, child := range d.children[g] {
			ini, yaml = ini+fmt.Sprintf("g%d\n", child), yaml+fmt.Sprintf("    g%d:\n", child)
		}
	}
	return ini, yaml
}

// below adds the groups that can be reached from g in one step or more.
func (d design) below(g int, seen map[int]bool) map[int]bool {
	for _, child := range d.children[g] {
		if !seen[child] {
			seen[child] = true
			d.below(child, seen)
		}
	}
	return seen
}

func TestGraphLaws(t *testing.T) {
	if seed := flag.Lookup("rapid.seed"); seed.Value.String() == "0" {
		_ = seed.Value.Set("1")
	}
	o := project(t, bothFormats)
	rapid.Check(t, func(rt *rapid.T) {
		d := drawDesign(rt)
		if rapid.Bool().Draw(rt, "without cycles") {
			for g := range d.children {
				d.children[g] = slices.DeleteFunc(d.children[g], func(child int) bool { return child <= g })
			}
		}
		hasCycle := false
		for g := range d.hosts {
			hasCycle = hasCycle || d.below(g, map[int]bool{})[g]
		}
		ini, yaml := d.texts()
		for _, inv := range []*Inventory{loadText(t, o, "hosts.ini", ini), loadText(t, o, "hosts.yml", yaml)} {
			if inv.Failed != hasCycle {
				rt.Fatalf("failed = %v, but a cycle = %v", inv.Failed, hasCycle)
			}
			checkLaws(rt, inv.Recovered())
			if !hasCycle {
				checkMembers(rt, d, inv)
			}
		}
	})
}

// checkMembers holds that a group has just the hosts of the groups that it reaches.
func checkMembers(t rapid.TB, d design, inv *Inventory) {
	for g := range d.hosts {
		want, got := map[string]bool{}, map[string]bool{}
		for _, reached := range append(slices.Collect(maps.Keys(d.below(g, map[int]bool{}))), g) {
			for _, h := range d.hosts[reached] {
				want[fmt.Sprint("h", h)] = true
			}
		}
		hosts, _ := inv.GroupHosts(fmt.Sprint("g", g))
		for _, h := range hosts {
			got[inv.HostName(h)] = true
		}
		if !maps.Equal(got, want) {
			t.Fatalf("g%d has %v, want %v", g, got, want)
		}
	}
}

// checkLaws holds what is true of every whole graph.
func checkLaws(t rapid.TB, inv *Inventory) {
	for _, g := range inv.Groups() {
		hosts, _ := inv.GroupHosts(g.Name)
		if len(slices.Compact(slices.Sorted(slices.Values(hosts)))) != len(hosts) {
			t.Fatalf("%s has a host twice", g.Name)
		}
		if !slices.Equal(hosts[:len(g.Direct())], g.Direct()) {
			t.Fatalf("%s does not start with its own hosts", g.Name)
		}
		if len(someHosts(g)) != min(len(hosts), 2) {
			t.Fatalf("someHosts(%s) = %v of %v", g.Name, someHosts(g), hosts)
		}
		if !IsDescendant(g, inv.Group(All)) {
			t.Fatalf("%s is not under all", g.Name)
		}
		for _, child := range g.Children {
			if !slices.Contains(child.Parents, g) || IsDescendant(g, child) {
				t.Fatalf("%s does not know its parent %s, or holds it", child.Name, g.Name)
			}
		}
		for h := range HostID(inv.HostCount()) {
			if slices.Contains(hosts, h) != slices.Contains(inv.HostGroups(h), g) {
				t.Fatalf("%s and %s disagree about membership", g.Name, inv.HostName(h))
			}
		}
	}
}

func FuzzINI(f *testing.F) {
	for _, seed := range []string{
		"[web]\nw[01:03]:22 a=1 b='x y' # c\n[site:children]\nweb\nlate\n" +
			"[late:vars]\nv={'a': [1, 2.5j, b'\\x00']}\n[late]\n",
		"\ufeff[ web :chidren] ; x\n[::1]:22\nw[c:a] \\\n---\n[a:children]\na\nall\nb c=1\n" +
			"[all:vars]\nansible_group_priority=x\n",
		"[db]\ndb ansible_port=1\n[x]\ndb\n[ungrouped:children]\nx\n[y{{ z }}]\n${h} a={{1}}\n",
	} {
		f.Add(seed)
	}
	o := project(f, bothFormats)
	f.Fuzz(func(t *testing.T, text string) {
		if largeRange.MatchString(text) {
			t.Skip("a large range only takes time")
		}
		inv := loadText(t, o, "hosts.ini", text)
		if inv.Failed && !slices.ContainsFunc(inv.Findings,
			func(f diag.Finding) bool { return f.Certainty == diag.Certain }) {
			t.Fatal("failed without an error")
		}
		if inv.HostCount() < 100 {
			checkLaws(t, inv.Recovered())
		}
		if _, err := inv.WriteList(io.Discard, ""); err != nil {
			t.Fatal(err)
		}
		file := source.NewFile("/hosts.j2", text)
		shapeOf(file)
		for _, finding := range append(inv.Findings, LoadTemplate(file, o).Findings...) {
			if at := finding.Span; at.File == nil || at.Start > at.End || at.End > len(text) ||
				strings.Contains(finding.Message, "\n") {
				t.Fatalf("%q is at bytes %d to %d of %d", finding.Message, at.Start, at.End, len(text))
			}
		}
	})
}

var largeRange = regexp.MustCompile(`\[.*[0-9_]{4}|(\[.*:.*){3}`)

// fleet is racks of 50 hosts in 10 sites, each host with one of 40 services.
func fleet(size int) string {
	var text strings.Builder
	for n := range size {
		if n%50 == 0 {
			fmt.Fprintf(&text, "[site_%d:children]\nrack_%[2]d\n[rack_%[2]d]\n", n/50%10, n/50)
		}
		fmt.Fprintf(&text, "node-%07d.example.com ansible_host=2001:db8::%x slot=%d\n", n, n, n%50)
	}
	for service := range 40 {
		fmt.Fprintf(&text, "[service_%d]\n", service)
		for n := service; n < size; n += 40 {
			fmt.Fprintf(&text, "node-%07d.example.com\n", n)
		}
	}
	return text.String()
}

func BenchmarkLoad(b *testing.B) {
	o := project(b, bothFormats)
	for _, c := range []struct{ name, text string }{
		{"10k-hosts", fleet(10_000)},
		{"100k-hosts", fleet(100_000)},
		{"1M-hosts-from-a-range", "w[1:1000000] a=1\n"},
		{"20k-nested-groups", testtree.Series(20_000, "[g%[1]d:children]\ng%[2]d\n") + "[g20000]\nh\n"},
		{
			"diamonds", testtree.Series(60, "[a%[1]d:children]\na%[2]d\nb%[2]d\n[b%[1]d:children]\na%[2]d\nb%[2]d\n") +
				"[a60]\nh1\n[b60]\nh2\n",
		},
	} {
		b.Run(c.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if hosts, _ := loadText(b, o, "hosts.ini", c.text).GroupHosts(All); len(hosts) == 0 {
					b.Fatal("no hosts")
				}
			}
		})
	}
}

func BenchmarkWriteList(b *testing.B) {
	const nested = "[g%[1]d]\nh%[1]d\n[g%[1]d:vars]\ndepth=%[1]d\n[g%[1]d:children]\ng%[2]d\n"
	for _, c := range []struct{ name, text string }{
		{"10k-hosts", fleet(10_000)},
		{"2k-nested-groups-with-vars", testtree.Series(2_000, nested) + "[g2000]\n"},
		{"20k-nested-groups-with-vars", testtree.Series(20_000, nested) + "[g20000]\n"},
	} {
		b.Run(c.name, func(b *testing.B) {
			inv := loadText(b, project(b, bothFormats), "hosts.ini", c.text)
			b.ReportAllocs()
			for b.Loop() {
				if _, err := inv.WriteList(io.Discard, ""); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
