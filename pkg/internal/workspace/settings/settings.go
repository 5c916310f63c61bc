// Package settings reads .invcheck.yml and profiles, which hold what a project's own files do not say.
package settings

import (
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/release"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/syntax/yamlsrc"
)

// FileName is the name of the settings file, which is in a project's root.
const FileName = ".invcheck.yml"

// Settings are a project's own choices. All paths are absolute.
type Settings struct {
	// File is nil if the project has no settings file.
	File        *source.File
	Inventories []Inventory
	Runs        []Run
	// Paths are the files and folders to check when the user names none.
	Paths []string
	// FailOnUnchecked makes a check fail when some play could not be checked.
	FailOnUnchecked bool
	// Release counts only if ReleaseSpan has a file.
	Release     release.Release
	ReleaseSpan source.Span
	Snapshots   []Snapshot
	// Baseline need not exist yet.
	Baseline string
	// Exclude holds globs, as written.
	Exclude []string
	// Groups are the entries of the file's lists of groups.
	Groups []source.Span

	root      string
	levels    map[string]diag.Severity
	overrides []override
	own       Candidate
	// profiles reads the built-in profiles on first use, unless the file lists its own.
	profiles func() []*Candidate
}

// Inventory is a list of sources that form one inventory, as several -i do.
type Inventory struct {
	Sources []string
}

// Snapshot is a committed output of ansible-inventory --list, for the inventory that holds Source.
type Snapshot struct {
	Source string
	File   *source.File
}

// Run pairs an inventory with the playbooks that are run on it.
type Run struct {
	Inventory Inventory
	// Playbooks are paths, or names of the form namespace.collection.playbook.
	Playbooks []string
	// Limit is a host pattern, or nil.
	Limit *yamlsrc.Node
	// ExtraVars is a mapping, or nil.
	ExtraVars *yamlsrc.Node
}

// off is the level of a rule that reports nothing.
const off diag.Severity = 0

type override struct {
	globs  []string
	levels map[string]diag.Severity
}

// Load reads the settings file in root, if there is one. Errors name the file, from root, and the line.
func Load(tree *source.Tree, root string, ruleNames []string, getenv func(string) string) (*Settings, error) {
	r := &reader{tree: tree, root: root, ruleNames: ruleNames, getenv: getenv}
	s := &Settings{root: root, profiles: sync.OnceValue(builtInProfiles)}
	if path := filepath.Join(root, FileName); tree.Entry(path).Kind != source.Missing {
		if s.File = r.open(path); s.File != nil {
			var releases *yamlsrc.Node // They are read last, since they refer to the profiles.
			r.document(s.File, r.settingsFields(s, &releases))
			if releases != nil {
				r.setReleases(s, releases)
			}
			s.Groups = slices.DeleteFunc(r.groups, func(at source.Span) bool { return at.File != s.File })
		}
	} else if misnamed := filepath.Join(root, ".invcheck.yaml"); tree.IsFile(misnamed) {
		r.failf(source.NameOf(misnamed), "settings are read only from %s; rename the file", FileName)
	}
	if r.err != nil {
		return nil, r.err
	}
	return s, nil
}

func (r *reader) settingsFields(s *Settings, releases **yamlsrc.Node) fields {
	known := r.profileFields(&s.own)
	known["profile_releases"] = func(n *yamlsrc.Node) { *releases = n }
	known["inventories"] = func(n *yamlsrc.Node) { s.Inventories = each(r, n, r.inventory) }
	known["runs"] = func(n *yamlsrc.Node) { s.Runs = each(r, n, r.run) }
	known["paths"] = func(n *yamlsrc.Node) { s.Paths = each(r, n, r.existingPath) }
	known["fail_on_unchecked"] = func(n *yamlsrc.Node) { s.FailOnUnchecked = r.boolean(n) }
	known["exclude"] = func(n *yamlsrc.Node) { s.Exclude = each(r, n, r.pathGlob) }
	known["rules"] = func(n *yamlsrc.Node) { s.levels = r.levels(n) }
	known["overrides"] = func(n *yamlsrc.Node) { s.overrides = each(r, n, r.override) }
	known["baseline"] = func(n *yamlsrc.Node) { s.Baseline = source.Abs(r.root, r.text(n)) }
	known["ansible_core"] = func(n *yamlsrc.Node) { s.Release, s.ReleaseSpan = r.release(n), n.Span() }
	known["snapshots"] = func(n *yamlsrc.Node) {
		for _, pair := range r.pairs(n) {
			s.Snapshots = append(s.Snapshots, Snapshot{r.existingPath(pair.Key), r.open(r.existingFile(pair.Value))})
		}
	}
	known["profiles"] = func(n *yamlsrc.Node) {
		if !n.IsNull() {
			listed := each(r, n, func(n *yamlsrc.Node) *Candidate { return r.namedProfile(n, s.profiles()) })
			s.profiles = func() []*Candidate { return listed }
		}
	}
	return known
}

// release takes the version as it is written, so that 2.20 needs no quotes.
func (r *reader) release(n *yamlsrc.Node) release.Release {
	chosen, err := release.Parse(r.text(n))
	if err != nil {
		r.failf(n.Span(), "%v", err)
	}
	return chosen
}

func (r *reader) inventory(n *yamlsrc.Node) Inventory {
	if n.IsList() {
		return Inventory{some(r, n, r.existingPath)}
	}
	return Inventory{[]string{r.existingPath(n)}}
}

func (r *reader) run(n *yamlsrc.Node) (run Run) {
	r.mapping(n, fields{
		"inventory": func(n *yamlsrc.Node) { run.Inventory = r.inventory(n) },
		"playbooks": func(n *yamlsrc.Node) { run.Playbooks = some(r, n, r.playbook) },
		"limit": func(n *yamlsrc.Node) {
			if run.Limit = n; strings.Contains(r.text(n), "@") {
				r.failf(n.Span(), "a limit here is a host pattern, and takes no @FILE")
			}
		},
		"extra_vars": func(n *yamlsrc.Node) {
			if len(r.pairs(n)) > 0 {
				run.ExtraVars = n
			}
		},
	}, "inventory", "playbooks")
	return run
}

var installedPlaybook = memo.Regexp(`^\w+\.\w+\.[\w.]+$`)

func (r *reader) playbook(n *yamlsrc.Node) string {
	name := r.text(n)
	stem := strings.TrimSuffix(strings.TrimSuffix(name, ".yml"), ".yaml")
	if installedPlaybook().MatchString(stem) && r.tree.Entry(source.Abs(r.root, name)).Kind == source.Missing {
		return name
	}
	return r.existingFile(n)
}

func (r *reader) override(n *yamlsrc.Node) (o override) {
	r.mapping(n, fields{
		"paths": func(n *yamlsrc.Node) { o.globs = some(r, n, r.pathGlob) },
		"rules": func(n *yamlsrc.Node) { o.levels = r.levels(n) },
	}, "paths", "rules")
	return o
}

func (r *reader) levels(n *yamlsrc.Node) map[string]diag.Severity {
	levels := map[string]diag.Severity{}
	for _, pair := range r.pairs(n) {
		rule := r.choice(pair.Key, "rule", r.ruleNames)
		level, err := diag.ParseSeverity(r.choice(pair.Value, "level", []string{"error", "warning", "note", "off"}))
		if err != nil {
			level = off
		}
		levels[rule] = level
	}
	return levels
}

// Excluded reports whether path, or a folder above it, is excluded.
func (s *Settings) Excluded(path string) bool { return s.covers(s.Exclude, path) }

// Severity returns the severity that a finding of rule gets at path, or false if the rule is off there.
func (s *Settings) Severity(rule, path string, found diag.Severity) (diag.Severity, bool) {
	for _, o := range slices.Backward(s.overrides) {
		if level, ok := o.levels[rule]; ok && s.covers(o.globs, path) {
			return level, level != off
		}
	}
	if level, ok := s.levels[rule]; ok {
		return level, level != off
	}
	return found, true
}

func (s *Settings) covers(globs []string, absolute string) bool {
	if len(globs) == 0 {
		return false
	}
	for rel := source.Rel(s.root, absolute); ; rel = path.Dir(rel) {
		if slices.ContainsFunc(globs, func(glob string) bool { return doublestar.MatchUnvalidated(glob, rel) }) {
			return true
		}
		if parent := path.Dir(rel); parent == "." || parent == rel {
			return false
		}
	}
}
