package ansiblecfg

import (
	"slices"
	"testing"

	"github.com/invcheck/invcheck/pkg/internal/base/release"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/base/testtree"
)

func TestSlips(t *testing.T) {
	for _, c := range []struct {
		text, at, want string
		kind           SlipKind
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
		if s := config.Slip; s == nil || s.Kind != c.kind || s.Span.Text() != c.at || s.Want != c.want || relative(root, s.Inventory...) != "hosts" {
			t.Errorf("%q gives %+v", c.text, s)
		}
	}
	for _, text := range []string{
		"[defaults]\nhostfile = old\ninventory = hosts", "[DEFAULT]\ninventory = hosts\n[defaults]", "[defaults]\n#hostfile = hosts",
		"[defaults]\ninventory_plugins = p\ninventory_ignore_extensions = .a", "[mine]\nhostfile = hosts", "[defaults]\nhostfile =",
	} {
		if config, _ := load(testtree.Write(t, "-- ansible.cfg --\n"+text), nil); config.Slip != nil {
			t.Errorf("%q gives %+v", text, config.Slip)
		}
	}
}

func TestReleasesDiffer(t *testing.T) {
	root := testtree.Write(t, "-- ansible.cfg --\n[defaults]\ncollections_paths = vendor\n")
	for r, old := range map[release.Release]bool{release.V216: true, release.V218: true, release.V219: false, release.V220: false} {
		c, _ := Load(r, source.NewTree(source.Disk{}), root, func(string) string { return "" })
		if slices.Contains(c.IgnoreExtensions, ".ini") != old || (relative(root, c.CollectionsPath...) == "vendor") != old {
			t.Errorf("%v ignores %v and searches %v", r, c.IgnoreExtensions, c.CollectionsPath)
		}
	}
}
