package source

import (
	"io/fs"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/invcheck/invcheck/pkg/internal/base/memo"
)

// maxLinks is how many links one path may pass through, as on Linux.
const maxLinks = 40

// resolve replaces each link in path with its target. The function target returns "" for a path that is not a link. If
// the links form a cycle, ok is false and the last link stays in the path.
func resolve(path string, target func(path string) string) (resolved string, ok bool) {
	resolved, rest := cutRoot(path)
	for links := 0; rest != ""; {
		var name string
		name, rest, _ = strings.Cut(rest, string(filepath.Separator))
		next := filepath.Join(resolved, name)
		to := filepath.FromSlash(target(next))
		switch {
		case to == "":
			resolved = next
			continue
		case links == maxLinks:
			return filepath.Join(next, rest), false
		case filepath.IsAbs(to):
			resolved, to = cutRoot(to)
		}
		links++
		// filepath.Join would cancel a ".." against a name that may itself be a link.
		rest = to + string(filepath.Separator) + rest
	}
	return resolved, true
}

func cutRoot(path string) (root, rest string) {
	if !filepath.IsAbs(path) {
		return "", path
	}
	n := min(len(filepath.VolumeName(path))+1, len(path))
	return path[:n], path[n:]
}

// FollowLinks adds link resolution to an FS that lacks it. The paths passed to plain contain no links, except for the
// last element in a call of Readlink. The links must not change.
func FollowLinks(plain FS) FS { return &linkFollower{plain: plain} }

type linkFollower struct {
	plain   FS
	targets memo.Map[string, string]
}

func (l *linkFollower) ReadFile(path string) ([]byte, error) {
	return follow(l, path, l.plain.ReadFile)
}

func (l *linkFollower) ReadDir(path string) ([]fs.DirEntry, error) {
	return follow(l, path, l.plain.ReadDir)
}

func (l *linkFollower) Stat(path string) (fs.FileInfo, error) { return follow(l, path, l.plain.Stat) }

func (l *linkFollower) Readlink(path string) (string, error) {
	return follow(l, filepath.Dir(path), func(dir string) (string, error) {
		return l.plain.Readlink(filepath.Join(dir, filepath.Base(path)))
	})
}

func (l *linkFollower) target(path string) string {
	return l.targets.Get(path, func() string {
		target, _ := l.plain.Readlink(path)
		return target
	})
}

func follow[T any](l *linkFollower, path string, read func(string) (T, error)) (none T, err error) {
	resolved, ok := resolve(path, l.target)
	if !ok {
		return none, &fs.PathError{Op: "open", Path: path, Err: syscall.ELOOP}
	}
	return read(resolved)
}
