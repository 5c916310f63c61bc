package patch

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

// over returns base as it would be afterwards. Links are followed last, since a move changes where they lead.
func (o outcome) over(base source.FS) source.FS {
	var layers source.FS = rewrittenFS{base, o.rewrites}
	for _, m := range o.moves {
		layers = movedFS{layers, m}
	}
	return source.FollowLinks(layers)
}

// rewrittenFS gives some files new text.
type rewrittenFS struct {
	source.FS
	rewrites map[string]rewrite
}

func (r rewrittenFS) ReadFile(path string) ([]byte, error) {
	if change, ok := r.rewrites[path]; ok {
		return []byte(change.after), nil
	}
	return r.FS.ReadFile(path)
}

func (r rewrittenFS) Stat(path string) (fs.FileInfo, error) {
	info, err := r.FS.Stat(path)
	if change, ok := r.rewrites[path]; ok && err == nil {
		return source.Info(info.Name(), info.Mode(), int64(len(change.after))), nil
	}
	return info, err
}

// movedFS has some files and folders under other paths.
type movedFS struct {
	under source.FS
	*batch
}

func readMoved[T any](m movedFS, path string, read func(string) (T, error)) (none T, err error) {
	origin := m.origin(path)
	if m.destination(origin) != path {
		return none, source.NotFound(path)
	}
	return read(origin)
}

func (m movedFS) ReadFile(path string) ([]byte, error)       { return readMoved(m, path, m.under.ReadFile) }
func (m movedFS) Stat(path string) (fs.FileInfo, error)      { return readMoved(m, path, m.under.Stat) }
func (m movedFS) Readlink(path string) (string, error)       { return readMoved(m, path, m.under.Readlink) }
func (m movedFS) ReadDir(path string) ([]fs.DirEntry, error) { return readMoved(m, path, m.list) }

// list returns what a folder holds after the moves. dir is its path before them.
func (m movedFS) list(dir string) ([]fs.DirEntry, error) {
	before, err := m.under.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	var entries []fs.DirEntry
	arrive := func(from string, entry fs.DirEntry) {
		if to := m.to[from]; filepath.Dir(to) == dir {
			entries = append(entries, fs.FileInfoToDirEntry(source.Info(filepath.Base(to), entry.Type(), 0)))
		}
	}
	for _, entry := range before {
		if path := filepath.Join(dir, entry.Name()); m.to[path] == "" {
			entries = append(entries, entry)
		} else {
			arrive(path, entry)
		}
	}
	for _, from := range m.leaving {
		if filepath.Dir(m.to[from]) != dir {
			continue
		}
		siblings, err := m.under.ReadDir(filepath.Dir(from))
		if err != nil {
			return nil, err
		}
		i := slices.IndexFunc(siblings, func(e fs.DirEntry) bool { return e.Name() == filepath.Base(from) })
		if i >= 0 {
			arrive(from, siblings[i])
		}
	}
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries, nil
}
