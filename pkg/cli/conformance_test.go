package cli

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/invcheck/invcheck/pkg/internal/ansible/ansiblecfg"
	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/ansible/pattern"
	"github.com/invcheck/invcheck/pkg/internal/base/release"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/base/testtree"
)

var (
	casesDir   = flag.String("cases", "../../fixtures/conformance", "folder of cases recorded from Ansible")
	onlyNewest = flag.Bool("only-newest", false, "the cases were not recorded from an older release too")
)

// recordedCase is a case as fixtures/live/README.md describes it.
type recordedCase struct {
	Sources                       []string
	Env, Symlinks                 map[string]string
	Executable, CRLF, BOM, Latin1 []string
	Unordered                     bool

	// Differs gives, for each release, the reason why invcheck behaves differently.
	Differs map[string]string

	root    string
	release release.Release
	want    struct {
		Parsed                      bool
		List                        json.RawMessage
		Groups, Patterns, Unmatched map[string][]string
	}
}

func TestConformance(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(*casesDir, "*.txtar"))
	if len(paths) == 0 {
		t.Fatalf("no cases in %s", *casesDir)
	}
	for _, path := range paths {
		for _, followed := range recordedReleases() {
			t.Run(strings.TrimSuffix(filepath.Base(path), ".txtar")+"/"+followed.String(), func(t *testing.T) {
				c := unpackCase(t, path, followed)
				if reason := c.Differs[followed.String()]; reason != "" {
					t.Skip(reason)
				}
				c.checkCommands(t)
				c.checkGraph(t)
			})
		}
	}
}

func recordedReleases() []release.Release {
	if *onlyNewest {
		return []release.Release{release.Newest}
	}
	return []release.Release{release.Newest, release.V217}
}

func unpackCase(t *testing.T, path string, followed release.Release) *recordedCase {
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	archive, err := txtar.ParseFile(path)
	must(err)
	take := func(name string) []byte {
		i := slices.IndexFunc(archive.Files, func(f txtar.File) bool { return f.Name == name })
		if i < 0 {
			return []byte("{}")
		}
		data := archive.Files[i].Data
		archive.Files = slices.Delete(archive.Files, i, i+1)
		return data
	}
	c := &recordedCase{release: followed}
	var answers map[string]json.RawMessage
	must(json.Unmarshal(take("expected.json"), &answers))
	if older := take("expected-" + release.V217.String() + ".json"); followed == release.V217 {
		must(json.Unmarshal(older, &answers))
	}
	expected, err := json.Marshal(answers)
	must(err)
	must(json.Unmarshal(take("case.json"), c))
	if runtime.GOOS == "windows" && len(c.Executable)+len(c.Symlinks) > 0 {
		t.Skip("needs Unix modes or links")
	}
	for i, file := range archive.Files {
		archive.Files[i].Data = c.encode(file)
	}
	c.root = testtree.Write(t, string(txtar.Format(archive)))
	must(json.Unmarshal(bytes.ReplaceAll(expected, []byte("$ROOT"), []byte(filepath.ToSlash(c.root))), &c.want))
	for _, name := range c.Executable {
		must(os.Chmod(filepath.Join(c.root, name), 0o755))
	}
	for name, target := range c.Symlinks {
		link := filepath.Join(c.root, name)
		must(os.MkdirAll(filepath.Dir(link), 0o755))
		must(os.Symlink(target, link))
	}
	return c
}

func (c *recordedCase) encode(file txtar.File) []byte {
	data := file.Data
	if slices.Contains(c.CRLF, file.Name) {
		data = bytes.ReplaceAll(data, []byte("\n"), []byte("\r\n"))
	}
	if slices.Contains(c.BOM, file.Name) {
		data = append([]byte(source.BOM), data...)
	}
	if !slices.Contains(c.Latin1, file.Name) {
		return data
	}
	var latin1 []byte
	for _, r := range string(data) {
		latin1 = append(latin1, byte(r))
	}
	return latin1
}

func (c *recordedCase) getenv(name string) string {
	if name == "HOME" {
		return filepath.Join(c.root, "home")
	}
	return c.Env[name]
}

// run runs a command in the case's folder. A failure must come with a reason and without a result.
func (c *recordedCase) run(t *testing.T, command string, args ...string) (stdout string, ok bool) {
	var out, stderr strings.Builder
	a := &app{stdout: &out, stderr: &stderr, dir: c.root, getenv: c.getenv, tree: source.NewTree(source.Disk{})}
	line := []string{command, "--run-scripts", "--ansible-core", c.release.String()}
	for _, s := range c.Sources {
		line = append(line, "--inventory="+s)
	}
	root := a.rootCommand()
	root.SetArgs(append(line, args...))
	err := root.ExecuteContext(t.Context())
	if errors.Is(err, errFindings) && stderr.Len() == 0 || errors.Is(err, pattern.ErrUnsupported) {
		t.Errorf("%s %q: %v, with %q on standard error", command, args, err, stderr.String())
	}
	return out.String(), err == nil
}

func (c *recordedCase) checkCommands(t *testing.T) {
	listed, ok := c.run(t, "list")
	if !c.want.Parsed {
		if ok {
			t.Error("list succeeds, but Ansible cannot parse this")
		}
		return
	}
	if c.wantsList() && !ok {
		t.Error("list fails")
	}
	c.compareList(t, listed)
	for text, want := range c.want.Patterns {
		out, ok := c.run(t, "hosts", "--", text)
		c.compareHosts(t, "hosts "+text, want, strings.FieldsFunc(out, func(r rune) bool { return r == '\n' }))
		if ok != (len(want) > 0) {
			t.Errorf("hosts %q: success is %v", text, ok)
		}
	}
}

// checkGraph covers what the commands do not show, such as what Ansible keeps after a source fails.
func (c *recordedCase) checkGraph(t *testing.T) {
	if c.want.Groups == nil {
		return
	}
	tree := source.NewTree(source.Disk{})
	config, _ := ansiblecfg.Load(c.release, tree, c.root, c.getenv)
	sources := c.Sources
	if len(sources) == 0 {
		sources = config.Inventory
	}
	options := inventory.Options{Tree: tree, Config: config, Dir: c.root, RunScripts: true}
	inv := inventory.Load(t.Context(), sources, options)
	names := func(hosts []inventory.HostID) (names []string) {
		for _, h := range hosts {
			names = append(names, inv.HostName(h))
		}
		return names
	}
	wantGroups, gotGroups := slices.Sorted(maps.Keys(c.want.Groups)), slices.Sorted(slices.Values(inv.GroupNames()))
	if diff := cmp.Diff(wantGroups, gotGroups); diff != "" {
		t.Errorf("groups (-Ansible +invcheck):\n%s", diff)
	}
	for group, want := range c.want.Groups {
		hosts, _ := inv.GroupHosts(group)
		c.compareHosts(t, "group "+group, want, names(hosts))
	}
	if !c.want.Parsed {
		var listed strings.Builder
		if _, err := inv.WriteList(&listed, c.root); err != nil {
			t.Fatal(err)
		}
		c.compareList(t, listed.String())
	}
	if config.PatternMismatch != ansiblecfg.Warn {
		return
	}
	for text, want := range c.want.Patterns {
		result, err := pattern.Match(inv, pattern.ParseAs(c.release, text))
		if (err != nil) != (want == nil) {
			t.Errorf("pattern %q: error %v, but Ansible gives %q", text, err, want)
		}
		c.compareHosts(t, "pattern "+text, want, names(result.Hosts))
		if got := asWarnings(result.Unmatched); !slices.Equal(got, c.want.Unmatched[text]) {
			t.Errorf("pattern %q: unmatched %q, want %q", text, got, c.want.Unmatched[text])
		}
	}
}

// asWarnings returns the names of terms as the recording has them: each once, with white space collapsed.
func asWarnings(terms []pattern.Term) (names []string) {
	for _, term := range terms {
		if name := strings.Join(strings.Fields(term.Name), " "); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

func (c *recordedCase) compareHosts(t *testing.T, what string, want, got []string) {
	if c.Unordered {
		slices.Sort(got)
	}
	if !slices.Equal(want, got) {
		t.Errorf("%s: got %q, want %q", what, got, want)
	}
}

func (c *recordedCase) wantsList() bool { return string(c.want.List) != "null" }

func (c *recordedCase) compareList(t *testing.T, got string) {
	if !c.wantsList() {
		return
	}
	if diff := cmp.Diff(decodeList(t, string(c.want.List)), decodeList(t, got)); diff != "" {
		t.Errorf("list (-Ansible +invcheck):\n%s", diff)
	}
}

// decodeList keeps numbers as written, and drops what the recordings leave out.
func decodeList(t *testing.T, text string) any {
	var list map[string]any
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(&list); err != nil {
		t.Fatalf("list is not JSON: %v", err)
	}
	if meta, ok := list["_meta"].(map[string]any); ok {
		delete(meta, "profile")
	}
	return withoutUnsafe(list)
}

func withoutUnsafe(v any) any {
	switch v := v.(type) {
	case []any:
		for i, item := range v {
			v[i] = withoutUnsafe(item)
		}
	case map[string]any:
		if text, ok := v["__ansible_unsafe"]; ok {
			return text
		}
		for key, item := range v {
			v[key] = withoutUnsafe(item)
		}
	}
	return v
}
