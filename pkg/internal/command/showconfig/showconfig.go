// Package showconfig shows the effective settings of a workspace, and where each came from.
package showconfig

import (
	"bufio"
	"io"
	"path/filepath"

	"github.com/invcheck/invcheck/pkg/internal/ansible/ansiblecfg"
	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/lint/report"
	"github.com/invcheck/invcheck/pkg/internal/workspace/discover"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// setup is everything that applies to a workspace. A pointer to a path is nil if there is no such file.
type setup struct {
	Version      int              `json:"version"`
	Root         string           `json:"root"`
	SettingsFile *string          `json:"settings_file"`
	Baseline     *string          `json:"baseline"`
	Projects     []projectEntry   `json:"projects"`
	Ansible      []ansibleEntry   `json:"ansible"`
	PassedOver   []report.Skipped `json:"passed_over"`
}

type projectEntry struct {
	Dir         string           `json:"dir"`
	Profiles    []string         `json:"profiles"`
	Inventories []inventoryEntry `json:"inventories"`
	Playbooks   []playbookEntry  `json:"playbooks"`
}

type inventoryEntry struct {
	Name       string        `json:"name"`
	Origin     string        `json:"origin"`
	Sources    []string      `json:"sources"`
	Files      []string      `json:"files"`
	AnsibleDir string        `json:"ansible_dir"`
	Hosts      int           `json:"hosts"`
	Groups     int           `json:"groups"`
	Open       bool          `json:"open"`
	Sample     bool          `json:"sample"`
	Scenario   bool          `json:"scenario"`
	Failed     bool          `json:"failed"`
	Evidence   string        `json:"evidence"`
	Snapshot   *string       `json:"snapshot"`
	Unread     []unreadEntry `json:"unread"`
}

// unreadEntry is a source that was not read, with the names and globs of the groups that it may add.
type unreadEntry struct {
	Path   string   `json:"path"`
	Groups []string `json:"groups"`
}

type playbookEntry struct {
	Path    string      `json:"path"`
	Imports []string    `json:"imports"`
	Pairs   []pairEntry `json:"pairings"`
}

type pairEntry struct {
	Inventory string `json:"inventory"`
	Named     bool   `json:"named"`
	Evidence  string `json:"evidence"`
	Origin    string `json:"origin"`
}

type ansibleEntry struct {
	Dir              string         `json:"dir"`
	Release          releaseEntry   `json:"ansible_core"`
	ConfigFile       *string        `json:"config_file"`
	RolesPath        []string       `json:"roles_path"`
	GuessedRolesPath []string       `json:"guessed_roles_path"`
	CollectionsPath  []string       `json:"collections_path"`
	Settings         []settingEntry `json:"settings"`
}

type releaseEntry struct {
	Version string                `json:"version"`
	Origin  project.ReleaseOrigin `json:"origin"`
	// File and Line are those of the setting or the pin.
	File *string `json:"file"`
	Line int     `json:"line"`
	// Requested is the release that was asked for. It differs from Version if it is newer than any known one.
	Requested string `json:"requested"`
}

type settingEntry struct {
	Name string `json:"name"`
	valueEntry
	Overridden []valueEntry `json:"overridden"`
}

type valueEntry struct {
	Value  string `json:"value"`
	Origin string `json:"origin"`
	// Line is 0 unless the value is from the file.
	Line int `json:"line"`
}

// Write shows the setup of w, as report.Text or report.JSON.
func Write(out io.Writer, format report.Format, w *discover.Workspace) error {
	s := reader{w}.read()
	if format == report.JSON {
		return report.WriteJSON(out, s)
	}
	text := textWriter{Writer: bufio.NewWriter(out), home: w.Getenv("HOME")}
	text.write(s)
	return text.Flush()
}

type reader struct{ *discover.Workspace }

// path returns a relative path for a file in the project or the working directory, and otherwise an absolute one.
func (r reader) path(path string) string {
	if source.Within(r.Root, path) || source.Within(r.Dir, path) {
		return source.Rel(r.Dir, path)
	}
	return filepath.ToSlash(path)
}

func (r reader) file(file *source.File) *string {
	if file == nil {
		return nil
	}
	return new(r.path(file.Path))
}

func (r reader) read() setup {
	s := setup{
		Version: report.JSONVersion, Root: r.path(r.Root), SettingsFile: r.file(r.Settings.File),
		Projects: lists.Map(r.Projects, r.project), Ansible: lists.Map(r.Starts(), r.ansible),
		PassedOver: lists.Map(r.Skipped(), func(u diag.Unchecked) report.Skipped {
			return report.Skipped{Path: r.path(u.Path), Reason: diag.MaskMessage(u.Reason)}
		}),
	}
	if r.Settings.Baseline != "" {
		s.Baseline = new(r.path(r.Settings.Baseline))
	}
	return s
}

func (r reader) project(p *project.Project) projectEntry {
	pairs := map[*playbook.Program][]*project.Pair{}
	for _, pair := range p.Pairs {
		if pair.Inventory.Name != "" {
			pairs[pair.Program] = append(pairs[pair.Program], pair)
		}
	}
	return projectEntry{
		Dir: r.path(p.Dir), Profiles: append([]string{}, p.Profile.Names...),
		Inventories: lists.Map(p.Inventories, r.inventory),
		Playbooks: lists.Map(p.Programs, func(program *playbook.Program) playbookEntry {
			return playbookEntry{
				Path: r.path(program.Path),
				Imports: lists.Map(program.Playbooks[1:], func(file *playbook.File) string {
					return r.path(file.Path)
				}),
				Pairs: lists.Map(pairs[program], func(pair *project.Pair) pairEntry {
					return pairEntry{r.path(pair.Inventory.Name), pair.Evidence == diag.Named, pair.Evidence.String(),
						diag.MaskMessage(pair.Origin)}
				}),
			}
		}),
	}
}

func (r reader) inventory(inv *project.Inventory) inventoryEntry {
	return inventoryEntry{
		Name: r.path(inv.Name), Origin: inv.Origin, Sources: lists.Map(inv.Sources, r.path),
		Files:      lists.Map(inv.Files, r.path),
		AnsibleDir: r.path(inv.StartDir), Hosts: inv.HostCount(), Groups: len(inv.Groups()),
		Open: inv.Open, Sample: inv.Sample, Failed: inv.AsRead.Failed, Scenario: inv.Generated != nil,
		Evidence: inv.Evidence.String(), Snapshot: r.file(inv.Snapshot),
		Unread: lists.Map(inv.Unread, func(u *inventory.Unread) unreadEntry {
			return unreadEntry{r.path(u.Path), u.GroupGlobs()}
		}),
	}
}

func (r reader) ansible(start discover.Start) ansibleEntry {
	value := func(s ansiblecfg.Setting) valueEntry {
		return valueEntry{diag.Mask(s.Value), s.Origin, s.Span.From().Line}
	}
	choice := r.ReleaseAt(start.Dir)
	return ansibleEntry{
		Release: releaseEntry{
			Version: choice.Release.Known().String(), Requested: choice.Release.String(),
			Origin: choice.Origin, File: r.file(choice.Span.File), Line: choice.Span.From().Line,
		},
		Dir: r.path(start.Dir), ConfigFile: r.file(start.Config.File),
		RolesPath:        lists.Map(start.Config.RolesPath, r.path),
		GuessedRolesPath: lists.Map(start.GuessedRoleDirs, r.path),
		CollectionsPath:  lists.Map(start.Config.CollectionsPath, r.path),
		Settings: lists.Map(start.Config.Settings(), func(s ansiblecfg.Setting) settingEntry {
			return settingEntry{s.Name, value(s), lists.Map(s.Overridden, value)}
		}),
	}
}
