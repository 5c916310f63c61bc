package project

import (
	"path"
	"path/filepath"

	"github.com/invcheck/invcheck/pkg/internal/base/release"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

// ReleaseChoice is the release of ansible-core that is followed, and why.
type ReleaseChoice struct {
	Release release.Release
	Origin  ReleaseOrigin
	// Span is the setting or the pin.
	Span source.Span
}

// ReleaseOrigin says what chose a release.
type ReleaseOrigin string

// The origins, strongest first.
const (
	FromFlag     ReleaseOrigin = "flag"
	FromSettings ReleaseOrigin = "settings"
	FromPin      ReleaseOrigin = "pin"
	FromDefault  ReleaseOrigin = "default"
)

// requirementFiles are globs of the files that may pin Ansible, with those first that say most surely what is installed.
var requirementFiles = []string{
	"requirements.txt", "uv.lock", "poetry.lock", "constraints.txt", "pyproject.toml", "Pipfile", "requirements.in",
	"*requirements*.txt", "requirements/*.txt",
}

// ReleaseAt returns the release of an Ansible started in a folder. The nearest pin from there up to the root counts.
func (l *Loader) ReleaseAt(startDir string) ReleaseChoice {
	switch {
	case l.Release != nil:
		return ReleaseChoice{Release: *l.Release, Origin: FromFlag}
	case l.Settings.ReleaseSpan.File != nil:
		return ReleaseChoice{l.Settings.Release, FromSettings, l.Settings.ReleaseSpan}
	}
	// The root may be the folder of an ansible.cfg, inside the repository that has the requirements.
	top := l.Root
	if repository := l.Upward(l.Root, ".git"); repository != "" {
		top = repository
	}
	for dir := startDir; ; dir = filepath.Dir(dir) {
		if choice := l.pins.Get(dir, func() ReleaseChoice { return l.pinIn(dir) }); choice.Origin == FromPin || dir == top || !source.Within(top, dir) {
			return choice
		}
	}
}

func (l *Loader) pinIn(dir string) ReleaseChoice {
	for _, glob := range requirementFiles {
		folder := filepath.Join(dir, path.Dir(glob))
		entries, _ := l.Tree.List(folder) // What cannot be read pins nothing.
		for _, entry := range entries {
			if fits, _ := path.Match(path.Base(glob), entry.Name); !fits {
				continue
			}
			if file, err := l.Tree.Read(filepath.Join(folder, entry.Name)); err == nil {
				if pin, ok := release.FindPin(file.Text); ok {
					return ReleaseChoice{pin.Release, FromPin, file.Span(pin.Start, pin.End)}
				}
			}
		}
	}
	return ReleaseChoice{Origin: FromDefault}
}
