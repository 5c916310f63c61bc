package report

import (
	"bufio"
	"io"
	"path/filepath"

	"github.com/invcheck/invcheck/pkg/internal/ansiblecfg"
	"github.com/invcheck/invcheck/pkg/internal/diag"
	"github.com/invcheck/invcheck/pkg/internal/playbook"
	"github.com/invcheck/invcheck/pkg/internal/project"
	"github.com/invcheck/invcheck/pkg/internal/source"
)

// setup is all that is in force for a workspace. A pointer is nil for a file that there is not.
type setup struct {
	Version      int            `json:"version"`
	Root         string         `json:"root"`
	SettingsFile *string        `json:"settings_file"`
	Baseline     *string        `json:"baseline"`
	Projects     []setupProject `json:"projects"`
	Ansible      []setupAnsible `json:"ansible"`
	PassedOver   []Skipped      `json:"passed_over"`
}

type setupProject struct {
	Dir         string           `json:"dir"`
	Profiles    []string         `json:"profiles"`
	Inventories []setupInventory `json:"inventories"`
	Playbooks   []setupPlaybook  `json:"playbooks"`
}

type setupInventory struct {
	Name       string   `json:"name"`
	Origin     string   `json:"origin"`
	Sources    []string `json:"sources"`
	Files      []string `json:"files"`
	AnsibleDir string   `json:"ansible_dir"`
	Hosts      int      `json:"hosts"`
	Groups     int      `json:"groups"`
	Open       bool     `json:"open"`
	Sample     bool     `json:"sample"`
	Failed     bool     `json:"failed"`
}

type setupPlaybook struct {
	Path    string      `json:"path"`
	Imports []string    `json:"imports"`
	Pairs   []setupPair `json:"pairings"`
}

type setupPair struct {
	Inventory string `json:"inventory"`
	Named     bool   `json:"named"`
}

type setupAnsible struct {
	Dir              string         `json:"dir"`
	ConfigFile       *string        `json:"config_file"`
	RolesPath        []string       `json:"roles_path"`
	GuessedRolesPath []string       `json:"guessed_roles_path"`
	CollectionsPath  []string       `json:"collections_path"`
	Settings         []setupSetting `json:"settings"`
}

type setupSetting struct {
	Name string `json:"name"`
	setupValue
	Overridden []setupValue `json:"overridden"`
}

type setupValue struct {
	Value  string `json:"value"`
	Origin string `json:"origin"`
	// Line is 0 unless the value is from the file.
	Line int `json:"line"`
}

// WriteSetup shows what is in force for w and where it came from, as Text or JSON.
func WriteSetup(out io.Writer, format Format, w *project.Workspace) error {
	s := setupReader{w}.read()
	if format == JSON {
		return WriteJSON(out, s)
	}
	text := setupText{Writer: bufio.NewWriter(out), home: w.Getenv("HOME")}
	text.write(s)
	return text.Flush()
}

type setupReader struct{ *project.Workspace }

// path is relative for what belongs to the project or was asked for, and absolute for the rest of the machine.
func (r setupReader) path(path string) string {
	if source.Within(r.Root, path) || source.Within(r.Dir, path) {
		return source.Rel(r.Dir, path)
	}
	return filepath.ToSlash(path)
}

func (r setupReader) file(file *source.File) *string {
	if file == nil {
		return nil
	}
	return new(r.path(file.Path))
}

func (r setupReader) read() setup {
	s := setup{
		Version: jsonVersion, Root: r.path(r.Root), SettingsFile: r.file(r.Settings.File),
		Projects: mapped(r.Projects, r.project), Ansible: mapped(r.Starts(), r.ansible),
		PassedOver: mapped(r.PassedOver(), func(u diag.Unchecked) Skipped {
			return Skipped{r.path(u.Path), diag.MaskMessage(u.Reason)}
		}),
	}
	if r.Settings.Baseline != "" {
		s.Baseline = new(r.path(r.Settings.Baseline))
	}
	return s
}

func (r setupReader) project(p *project.Project) setupProject {
	pairs := map[*playbook.Program][]project.Pair{}
	for _, pair := range p.Pairs {
		if pair.Inventory.Name != "" {
			pairs[pair.Program] = append(pairs[pair.Program], pair)
		}
	}
	return setupProject{
		Dir: r.path(p.Dir), Profiles: append([]string{}, p.Profile.Names...), Inventories: mapped(p.Inventories, r.inventory),
		Playbooks: mapped(p.Programs, func(program *playbook.Program) setupPlaybook {
			return setupPlaybook{
				Path:    r.path(program.Path),
				Imports: mapped(program.Playbooks[1:], func(file *playbook.File) string { return r.path(file.Path) }),
				Pairs:   mapped(pairs[program], func(pair project.Pair) setupPair { return setupPair{r.path(pair.Inventory.Name), pair.Named} }),
			}
		}),
	}
}

func (r setupReader) inventory(inv *project.Inventory) setupInventory {
	return setupInventory{
		Name: r.path(inv.Name), Origin: inv.Origin, Sources: mapped(inv.Sources, r.path), Files: mapped(inv.Files, r.path),
		AnsibleDir: r.path(inv.StartDir()), Hosts: inv.HostCount(), Groups: len(inv.Groups()),
		Open: inv.Open, Sample: inv.Sample, Failed: inv.AsRead.Failed,
	}
}

func (r setupReader) ansible(start project.Start) setupAnsible {
	value := func(s ansiblecfg.Setting) setupValue {
		return setupValue{diag.Mask(s.Value), s.Origin, s.Span.From().Line}
	}
	return setupAnsible{
		Dir: r.path(start.Dir), ConfigFile: r.file(start.Config.File),
		RolesPath: mapped(start.Config.RolesPath, r.path), GuessedRolesPath: mapped(start.GuessedRoleDirs, r.path),
		CollectionsPath: mapped(start.Config.CollectionsPath, r.path),
		Settings: mapped(start.Config.Settings(), func(s ansiblecfg.Setting) setupSetting {
			return setupSetting{s.Name, value(s), mapped(s.Overridden, value)}
		}),
	}
}
