package patch

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/diag"
	"github.com/invcheck/invcheck/pkg/internal/source"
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

// movedFS has one file or folder under another path.
type movedFS struct {
	under source.FS
	diag.Move
}

func readMoved[T any](m movedFS, path string, read func(string) (T, error)) (none T, err error) {
	if source.Within(m.From, path) {
		return none, source.NotFound(path)
	}
	return read(rebase(path, m.To, m.From))
}

func (m movedFS) ReadFile(path string) ([]byte, error)  { return readMoved(m, path, m.under.ReadFile) }
func (m movedFS) Stat(path string) (fs.FileInfo, error) { return readMoved(m, path, m.under.Stat) }
func (m movedFS) Readlink(path string) (string, error)  { return readMoved(m, path, m.under.Readlink) }

func (m movedFS) ReadDir(path string) ([]fs.DirEntry, error) {
	entries, err := readMoved(m, path, m.under.ReadDir)
	from, to := filepath.Dir(m.From), filepath.Dir(m.To)
	if err != nil || path != from && path != to {
		return entries, err
	}
	isMoved := func(e fs.DirEntry) bool { return e.Name() == filepath.Base(m.From) }
	if path == to {
		// Listing a folder twice would double the work with each move inside it.
		siblings := entries
		if from != to {
			if siblings, err = m.under.ReadDir(from); err != nil {
				return nil, err
			}
		}
		if i := slices.IndexFunc(siblings, isMoved); i >= 0 {
			arrived := source.Info(filepath.Base(m.To), siblings[i].Type(), 0)
			entries = append(entries, fs.FileInfoToDirEntry(arrived))
			slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
		}
	}
	if path == from {
		entries = slices.DeleteFunc(entries, isMoved)
	}
	return entries, nil
}
