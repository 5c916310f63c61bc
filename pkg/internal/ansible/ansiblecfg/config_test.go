package ansiblecfg

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/invcheck/invcheck/pkg/internal/base/release"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/base/testtree"
)

type env map[string]string

func load(root string, vars env) (*Config, error) {
	return Load(release.Newest, source.NewTree(source.Disk{}), root, func(name string) string {
		if name == "HOME" {
			return filepath.Join(root, "home")
		}
		return vars[name]
	})
}

func relative(root string, paths ...string) string {
	var shown []string
	for _, path := range paths {
		if source.Within(root, path) {
			shown = append(shown, source.Rel(root, path))
		}
	}
	return strings.Join(shown, "|")
}

// The expected values are those of ansible-core 2.20.
func TestInventory(t *testing.T) {
	for text, want := range map[string]string{
		"[defaults]\nInventory: hosts ; note":                "hosts",
		"[defaults]\r\n\r\ninventory\t=\tb , ./a\r\n":        "b|a",
		"[defaults]\ninventory = hosts # note":               "hosts # note",
		"[defaults]\ninventory = a;b":                        "a;b",
		"[defaults]\ninventory = \"hosts\"":                  `"hosts"`,
		"[defaults]\ninventory = a,\n # note\n\n  $STAGE/h":  "a|prod/h",
		"[defaults]\ninventory = ${STAGE}/$UNSET, ~/h":       "prod/$UNSET|home/h",
		"[defaults]\ninventory = {{CWD}}/a%b,":               "a%b|.",
		"  [defaults] note\n  inventory = a\n  other = b":    "a",
		"[DEFAULT]\ninventory = a\n[defaults]\n[DEFAULT]":    "a",
		"[DEFAULT]\ninventory = a":                           "",
		"[Defaults]\ninventory = a":                          "",
		"[defaults]\nother = b\n  inventory = a":             "",
		"[defaults]\n#inventory = a\n; inventory = caf\xe9 ": "",
	} {
		root := testtree.Write(t, "-- ansible.cfg --\n"+text)
		c, err := load(root, env{"STAGE": "prod"})
		if got := relative(root, c.Inventory...); got != want || err != nil {
			t.Errorf("%q gives %q, %v; want %q", text, got, err, want)
		}
	}
}

func TestErrors(t *testing.T) {
	for _, c := range []struct {
		text, message string
		line          int
	}{
		{"inventory = a", "must come first", 1},
		{"\ufeff[defaults]", "byte order mark", 1},
		{"[defaults]\ninventory", "key = value", 2},
		{"[defaults]\n= a", "key = value", 2},
		{"[defaults]\na = 1\nA = 2", `"a" appears twice`, 3},
		{"[defaults]\n[x]\n[defaults]", `"defaults" appears twice`, 3},
		{"[defaults]\nforce_valid_group_names = Always", "force_valid_group_names must be one of", 2},
	} {
		config, err := load(testtree.Write(t, "-- ansible.cfg --\n"+c.text), nil)
		got, ok := errors.AsType[*Error](err)
		if !ok || !strings.Contains(got.Message, c.message) || got.Span.From().Line != c.line {
			t.Errorf("%q gives %+v, want %q on line %d", c.text, err, c.message, c.line)
		}
		if config.GroupNames != KeepAndWarn || len(config.InventoryPlugins) == 0 {
			t.Errorf("%q leaves no defaults", c.text)
		}
	}
}

func TestTypedSettings(t *testing.T) {
	root := testtree.Write(t, `-- conf/ansible.cfg --
[defaults]
home = state
roles_path = a:../b
force_valid_group_names = "silently"
hash_behaviour = merge
duplicate_dict_key = error
inventory_ignore_extensions = .loses
yaml_valid_extensions = .y
private_role_vars = "true"
[inventory]
enable_plugins = "ini", 'yaml'
ignore_extensions = .wins
unparsed_is_failed = T
host_pattern_mismatch = error
[inventory_plugin_yaml]
yaml_valid_extensions = .inv
`)
	got, err := load(root, env{"ANSIBLE_CONFIG": "conf", "ANSIBLE_INVENTORY": "x",
		"ANSIBLE_HOST_PATTERN_MISMATCH": "ignore", "ANSIBLE_PRECEDENCE": "a,b"})
	if err != nil {
		t.Fatal(err)
	}
	in := func(path string) string { return source.Abs(root, path) }
	want := &Config{
		Inventory: []string{in("x")}, RolesPath: []string{in("conf/a"), in("b")},
		CollectionsPath:     []string{in("conf/state/collections"), in("/usr/share/ansible/collections")},
		InventoryPluginPath: []string{in("conf/state/plugins/inventory"), in("/usr/share/ansible/plugins/inventory")},
		UnparsedFails:       true,
		InventoryPlugins:    []string{"ini", "yaml"}, IgnoreExtensions: []string{".wins"},
		YAMLExtensions: []string{".y"}, YAMLInventoryExtensions: []string{".inv"},
		GroupNames: ReplaceSilently, DuplicateKeys: Fail, PatternMismatch: Ignore,
		VarsPlugins: []string{"host_group_vars"}, Precedence: []string{"a", "b"}, MergeHashes: true, Strategy: "linear",
	}
	if diff := cmp.Diff(want, got, cmpopts.IgnoreUnexported(Config{}),
		cmpopts.IgnoreFields(Config{}, "File")); diff != "" {
		t.Error(diff)
	}
}

func TestSettingsSayWhatWasOverridden(t *testing.T) {
	c, _ := load(testtree.Write(t, "-- ansible.cfg --\n[defaults]\ninventory = a ; note\n"),
		env{"ANSIBLE_INVENTORY": "b"})
	s := c.Settings()[0]
	if s.Name != "inventory" || s.Value != "b" || s.Origin != "ANSIBLE_INVENTORY" || len(s.Overridden) != 1 ||
		s.Overridden[0].Span.Text() != "a" {
		t.Errorf("got %+v", s)
	}
}

func TestWhichFileCounts(t *testing.T) {
	for _, c := range []struct {
		named            string
		mode             os.FileMode
		file, passedOver string
	}{
		{"", 0o755, "ansible.cfg", "home/.ansible.cfg"},
		{"conf/other.ini", 0o755, "conf/other.ini", "ansible.cfg|home/.ansible.cfg"},
		{"absent.cfg", 0o755, "ansible.cfg", "absent.cfg|home/.ansible.cfg"},
		{"", 0o777, "home/.ansible.cfg", "ansible.cfg"},
		{".", 0o777, "ansible.cfg", "home/.ansible.cfg"},
	} {
		if c.mode == 0o777 && runtime.GOOS == "windows" {
			continue
		}
		root := testtree.Write(t, "-- ansible.cfg --\n-- conf/other.ini --\n-- home/.ansible.cfg --\n")
		if err := os.Chmod(root, c.mode); err != nil {
			t.Fatal(err)
		}
		config, err := load(root, env{"ANSIBLE_CONFIG": c.named})
		var skipped []string
		for _, s := range config.Skipped() {
			skipped = append(skipped, s.Path)
		}
		if file, others := relative(root, config.File.Path), relative(root, skipped...); err != nil || file != c.file ||
			others != c.passedOver {
			t.Errorf("%+v: read %q, passed over %q, %v", c, file, others, err)
		}
	}
}

func TestUnknownExtensionStopsAnsible(t *testing.T) {
	if _, err := load(testtree.Write(t, "-- a.conf --\n"), env{"ANSIBLE_CONFIG": "a.conf"}); err == nil ||
		!strings.Contains(err.Error(), ".cfg or .ini") {
		t.Errorf("got %v", err)
	}
}

func FuzzConfig(f *testing.F) {
	f.Add("[defaults]\ninventory = a,\n  $B ; c\n# d\nroles_path: ~/r:{{CWD}}\n[inventory]\r\nenable_plugins='ini'\n" +
		"[DEFAULT]\nhome=h")
	root := f.TempDir()
	f.Fuzz(func(t *testing.T, text string) {
		l := loader{Config: &Config{File: source.NewFile(filepath.Join(root, fileName), text)}, dir: root}
		l.tree, l.getenv = source.NewTree(source.Disk{}), func(string) string { return "" }
		l.sections, l.err = parse(l.File)
		l.resolve()
		if l.err != nil && l.err.Span.From().Line == 0 {
			t.Errorf("%q has no place", l.err.Message)
		}
		for _, s := range l.Settings() {
			if first, _, _ := strings.Cut(s.Value, "\n"); s.Origin == FromFile &&
				!strings.HasPrefix(s.Span.Text(), first) {
				t.Errorf("%s is %q, but its span holds %q", s.Name, s.Value, s.Span.Text())
			}
		}
	})
}
