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

// pinFiles are the files that may pin Ansible, most reliable first.
var pinFiles = []struct {
	globs []string
	find  func(text string) (release.Pin, bool)
}{
	{[]string{"uv.lock", "poetry.lock", "Pipfile.lock", "pdm.lock", "pylock.toml"}, release.FindLocked},
	{[]string{
		"requirements.txt", "constraints.txt", "pyproject.toml", "Pipfile", "requirements.in",
		"*requirements*.txt", "requirements/*.txt",
	}, release.FindPin},
}

// ReleaseAt returns the release to follow for a run that starts in startDir. The nearest pin at or above it counts.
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
		choice := l.pins.Get(dir, func() ReleaseChoice { return l.pinIn(dir) })
		if choice.Origin == FromPin || dir == top || !source.Within(top, dir) {
			return choice
		}
	}
}

func (l *Loader) pinIn(dir string) ReleaseChoice {
	for _, kind := range pinFiles {
		for _, glob := range kind.globs {
			for _, file := range l.readMatching(dir, glob) {
				if pin, ok := kind.find(file.Text); ok {
					return ReleaseChoice{pin.Release, FromPin, file.Span(pin.Start, pin.End)}
				}
			}
		}
	}
	return ReleaseChoice{Origin: FromDefault}
}

// readMatching returns the readable files under dir that match glob. Only its last element may have wildcards.
func (l *Loader) readMatching(dir, glob string) []*source.File {
	var files []*source.File
	folder := filepath.Join(dir, path.Dir(glob))
	entries, _ := l.Tree.List(folder) // A folder that cannot be listed pins nothing.
	for _, entry := range entries {
		if matches, _ := path.Match(path.Base(glob), entry.Name); !matches {
			continue
		}
		if file, err := l.Tree.Read(filepath.Join(folder, entry.Name)); err == nil {
			files = append(files, file)
		}
	}
	return files
}
