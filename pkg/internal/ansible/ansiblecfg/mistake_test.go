package ansiblecfg

import (
	"cmp"
	"slices"
	"testing"

	"github.com/invcheck/invcheck/pkg/internal/base/release"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/base/testtree"
)

func TestIgnoredLines(t *testing.T) {
	for _, c := range []struct {
		text, at, want string
		kind           MistakeKind
	}{
		{"[defaults]\nhostfile = hosts", "hostfile", "inventory", RemovedKey},
		{"[defaults]\r\nInventory_File: hosts\r\n", "Inventory_File", "inventory", UnknownKey},
		{"[defaults]\ninventroy = hosts", "inventroy", "inventory", UnknownKey},
		{"[default]\ninventory = hosts", "default", "defaults", MisspeltSection},
		{"[Defaults]\ninventory = hosts", "Defaults", "defaults", MisspeltSection},
		{"[DEFAULT]\ninventory = hosts", "DEFAULT", "defaults", MisspeltSection},
		{"[defaults]\n[ssh_connection]\ninventory = hosts", "inventory", "defaults", OtherSection},
		{"[defaults]\nforks = 5\n\n  inventory = hosts", "inventory", "inventory", Indented},
	} {
		root := testtree.Write(t, "-- ansible.cfg --\n"+c.text)
		config, _ := load(root, nil)
		if s := config.Mistake; s == nil || s.Kind != c.kind || s.Span.Text() != c.at || s.Want != c.want ||
			relative(root, s.Inventory...) != "hosts" {
			t.Errorf("%q gives %+v", c.text, s)
		}
	}
	for _, text := range []string{
		"[defaults]\nhostfile = old\ninventory = hosts", "[DEFAULT]\ninventory = hosts\n[defaults]", "[defaults]\n" +
			"#hostfile = hosts",
		"[defaults]\ninventory_plugins = p\ninventory_ignore_extensions = .a", "[mine]\nhostfile = hosts",
		"[defaults]\nhostfile =",
	} {
		if config, _ := load(testtree.Write(t, "-- ansible.cfg --\n"+text), nil); config.Mistake != nil {
			t.Errorf("%q gives %+v", text, config.Mistake)
		}
	}
}

// ansible-core 2.20 does not read the source that a case names as unread.
func TestMisreadValues(t *testing.T) {
	for _, c := range []struct {
		value, unread, want string
		kind                MistakeKind
	}{
		{"hosts  # production", "hosts", "hosts ; production", Commented},
		{"hosts#x", "hosts", "hosts ;x", Commented},
		{"hosts;x", "hosts", "hosts ;x", Commented},
		{"hosts, more # it's two, three", "more", "hosts, more ; it's two, three", Commented},
		{"a#b # x", "a#b", "a#b ; x", Commented},
		{"hosts,\n  more # x", "more", "", Commented},
		{`"hosts"`, "hosts", "hosts", Quoted},
		{"'hosts' # x", "hosts", "hosts ; x", Quoted},
		{`"hosts,more"`, "hosts", "hosts,more", Quoted},
		{`hosts, "more"`, "more", "hosts, more", Quoted},
		{`["hosts", "more"]`, "hosts", "hosts, more", Quoted},
		{value: "hosts ; production"},
		{value: "a#b"},
		{value: "a#b, gone"},
		{value: "bob's"},
		{value: "# none"},
	} {
		root := testtree.Write(t, "-- hosts --\n-- more --\n-- a#b --\n-- ansible.cfg --\n[defaults]\n"+
			"inventory = "+c.value)
		config, _ := load(root, nil)
		m := cmp.Or(config.Mistake, &Mistake{})
		if m.Unread != c.unread || m.Want != c.want || m.Kind != c.kind {
			t.Errorf("%q gives %+v", c.value, m)
		}
	}
}

func TestReleasesDiffer(t *testing.T) {
	root := testtree.Write(t, "-- ansible.cfg --\n[defaults]\ncollections_paths = vendor\n")
	for r, old := range map[release.Release]bool{release.V216: true, release.V218: true, release.V219: false,
		release.V220: false} {
		c, _ := Load(r, source.NewTree(source.Disk{}), root, func(string) string { return "" })
		if slices.Contains(c.IgnoreExtensions, ".ini") != old ||
			(relative(root, c.CollectionsPath...) == "vendor") != old {
			t.Errorf("%v ignores %v and searches %v", r, c.IgnoreExtensions, c.CollectionsPath)
		}
	}
}
