package server

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

// buffer is one version of a document that is open in the editor.
type buffer struct {
	*source.File
	uri     string
	version int
}

// edited returns the buffer after changes, each of which applies to the result of the one before.
func (b *buffer) edited(version int, changes []contentChange) *buffer {
	file := b.File
	for _, change := range changes {
		text := change.Text
		if change.Range != nil {
			start, end := offsetOf(file, change.Range.Start), offsetOf(file, change.Range.End)
			text = file.Text[:min(start, end)] + text + file.Text[max(start, end):]
		}
		file = source.NewFile(file.Path, text)
	}
	return &buffer{File: file, uri: b.uri, version: version}
}

// buffers are the open documents by path. The map is never changed; an edit makes a new one.
type buffers map[string]*buffer

// with returns the buffers with b at path, or with none there if b is nil.
func (all buffers) with(path string, b *buffer) buffers {
	next := buffers{path: b}
	maps.Copy(next, all)
	if next[path] = b; b == nil {
		delete(next, path)
	}
	return next
}

// view is the disk with one state of the buffers laid over it.
type view struct {
	*snapshot
	buffers buffers
	// saved is the file on disk for each buffer. It identifies the buffer when a link leads to the file.
	saved map[*buffer]fs.FileInfo
}

func newView(disk *snapshot, open buffers) *view {
	v := &view{snapshot: disk, buffers: open, saved: map[*buffer]fs.FileInfo{}}
	for path, b := range open {
		if info := disk.stateOf(path).info; info != nil {
			v.saved[b] = info
		}
	}
	return v
}

// bufferAt returns the buffer of the file that path leads to, or nil.
func (v *view) bufferAt(path string) *buffer {
	if b := v.buffers[path]; b != nil {
		return b
	}
	var found *buffer
	if info := v.stateOf(path).info; info != nil {
		for b, saved := range v.saved {
			// The size comes first because SameFile opens both files on Windows.
			if saved.Size() == info.Size() && os.SameFile(saved, info) && (found == nil || b.Path < found.Path) {
				found = b
			}
		}
	}
	return found
}

func (v *view) ReadFile(path string) ([]byte, error) {
	if b := v.bufferAt(path); b != nil {
		return []byte(b.Text), nil
	}
	return v.snapshot.ReadFile(path)
}

func (v *view) Stat(path string) (fs.FileInfo, error) {
	info, b := v.stateOf(path).info, v.bufferAt(path)
	switch {
	case b != nil && info == nil:
		return source.Info(filepath.Base(path), 0o644, int64(len(b.Text))), nil
	case b != nil:
		return source.Info(info.Name(), info.Mode(), int64(len(b.Text))), nil
	case info != nil:
		return info, nil
	case len(v.unsavedIn(path)) > 0:
		return source.Info(filepath.Base(path), fs.ModeDir|0o755, 0), nil
	}
	return v.FS.Stat(path)
}

func (v *view) ReadDir(dir string) ([]fs.DirEntry, error) {
	entries, err := v.snapshot.ReadDir(dir)
	for name, mode := range v.unsavedIn(dir) {
		if !slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == name }) {
			entries, err = append(entries, fs.FileInfoToDirEntry(source.Info(name, mode, 0))), nil
			slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
		}
	}
	return entries, err
}

// unsavedIn returns the names in dir that are, or lead to, buffers with no file yet.
func (v *view) unsavedIn(dir string) map[string]fs.FileMode {
	if len(v.saved) == len(v.buffers) {
		return nil
	}
	names := map[string]fs.FileMode{}
	for path, b := range v.buffers {
		if v.saved[b] == nil && path != dir && source.Within(dir, path) {
			name, _, isFolder := strings.Cut(source.Rel(dir, path), "/")
			if names[name] = 0; isFolder {
				names[name] = fs.ModeDir
			}
		}
	}
	return names
}
