package pattern

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/invcheck/invcheck/pkg/internal/ansible/ansiblecfg"
	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/base/testtree"
)

// Ansible's own answers are compared in fixtures/conformance.

func load(t testing.TB, ini string) *inventory.Inventory {
	dir, tree := testtree.Write(t, "-- hosts.ini --\n"+ini), source.NewTree(source.Disk{})
	config := &ansiblecfg.Config{InventoryPlugins: []string{"ini"}}
	inv := inventory.Load(t.Context(), []string{"hosts.ini"}, inventory.Options{Tree: tree, Config: config, Dir: dir})
	if inv.Failed {
		t.Fatal(inv.Findings)
	}
	return inv
}

// fleet has more hosts than one word of marks holds.
const fleet = `solo
[web]
w[1:70]
[db]
d[1:3]
[eu]
d2
w[60:70:2]
[empty]
[site:children]
db
web
`

func TestErrors(t *testing.T) {
	inv := load(t, fleet)
	for text, want := range map[string]error{
		"nope,db[3]": ErrSubscript, "nope,db[-4]": ErrSubscript, `nope,~\N{X}`: ErrUnsupported, "nope,~(": nil,
		"nope,!": nil,
	} {
		result, err := Match(inv, Parse(text))
		failed, ok := errors.AsType[*TermError](err)
		if !ok || failed.Term.Start != len("nope,") || len(result.Unmatched) != 1 {
			t.Errorf("%q: got %v after %v", text, err, result.Unmatched)
		}
		for _, kind := range []error{ErrSubscript, ErrUnsupported} {
			if errors.Is(err, kind) != errors.Is(want, kind) {
				t.Errorf("%q: got %v, want %v", text, err, want)
			}
		}
	}
}

func TestLaws(t *testing.T) {
	inv := load(t, fleet)
	name := rapid.SampledFrom(strings.Fields(
		"all ungrouped web db eu empty site solo w64 d2 nope w* *2 ~[dw].$ site[2:5] eu[0] localhost"))
	rapid.Check(t, func(t *rapid.T) {
		hosts := func(terms ...string) []inventory.HostID {
			result, err := Match(inv, Parse(strings.Join(terms, ",")))
			if err != nil {
				t.Fatal(err)
			}
			return result.Hosts
		}
		same := func(law string, x, y []inventory.HostID) {
			if !slices.Equal(x, y) {
				t.Errorf("%s: %v and %v", law, x, y)
			}
		}
		sorted := func(x []inventory.HostID) []inventory.HostID { return slices.Sorted(slices.Values(x)) }
		a, b, c := name.Draw(t, "a"), name.Draw(t, "b"), name.Draw(t, "c")
		union := hosts(a, b)
		same("no host repeats", slices.Compact(sorted(union)), sorted(union))
		same("a union is the first term, then the rest of the second", union, append(hosts(a), hosts(b, "!"+a)...))
		same("repeating a term changes nothing", hosts(a, b, a, "&"+c, "&"+c), hosts(a, b, "&"+c))
		same("operators may stand anywhere", hosts("!"+c, "&"+b, a), hosts(a, "&"+b, "!"+c))
		same("intersection commutes", sorted(hosts(a, "&"+b)), sorted(hosts(b, "&"+a)))
		same("& and ! split a term", sorted(append(hosts(a, "&"+b), hosts(a, "!"+b)...)), sorted(hosts(a)))
		same("with no plain term, all is meant", hosts("!"+a), hosts("all", "!"+a))
		same("colons and spaces separate as commas do", hosts(a+":&"+b+" !"+c), hosts(a, "&"+b, "!"+c))
	})
}

func FuzzPattern(f *testing.F) {
	inv := load(f, fleet)
	for _, seed := range []string{
		"web:&eu:!w6[02]*", "site[1:3], ~(?i)(?P<a>[^\\W\\d])(?(a)\\d{1}+|\\b)", "[2001:db8::1]:22", "*[!]a-]?[-1]",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		terms := Parse(text)
		for _, term := range terms {
			if !strings.HasPrefix(text[term.Start:], term.Text) ||
				!strings.HasPrefix(text[term.NameStart:], term.Name) {
				t.Errorf("%+v is out of place", term)
			}
			if term.IsLiteral() && !Glob(term.Name, term.Name) {
				t.Errorf("%q does not match itself", term.Name)
			}
		}
		result, _ := Match(inv, terms)
		if distinct := slices.Compact(slices.Sorted(slices.Values(result.Hosts))); len(distinct) != len(result.Hosts) {
			t.Errorf("hosts repeat: %v", result.Hosts)
		}
	})
}

func BenchmarkMatch(b *testing.B) {
	var ini strings.Builder
	for g := range 100 {
		fmt.Fprintf(&ini, "[g%d]\ng%[1]d-[0:999].example.test\n", g)
	}
	inv := load(b, ini.String())
	for _, text := range []string{"g1", "all:!g1", "g1-*", "*9.example.test", `~g1-\d+`} {
		b.Run(text, func(b *testing.B) {
			for b.Loop() {
				if result, err := Match(inv, Parse(text)); err != nil || len(result.Hosts) == 0 {
					b.Fatal(err)
				}
			}
		})
	}
}
