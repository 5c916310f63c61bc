package source

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"unsafe"

	"github.com/invcheck/invcheck/pkg/internal/base/memo"
)

// Kind is the type of file at a path, after following links.
type Kind uint8

const (
	Missing Kind = iota
	Regular
	Folder
	// Dangling is a link whose target is missing, or that is part of a cycle.
	Dangling
	// Special is a pipe, a socket or a device. Reading one could block forever.
	Special
)

// Entry is a name in a folder.
type Entry struct {
	Name string
	Kind Kind
	Link bool
}

// Tree reads each file and folder of an FS once. It is safe for concurrent use,
// and a path always gives the same *File. Paths must be absolute and clean.
type Tree struct {
	fs    FS
	cache *Cache
	// like, if set, is another version of the same tree. A file with the same text is shared with it.
	like *Tree
	*layout
	files memo.Map[string, outcome[*File]]
	// originals holds the first file that was read with each text.
	originals memo.Map[string, *File]
}

// layout is what a tree knows of its folders and links.
type layout struct {
	folders memo.Map[string, outcome[[]Entry]]
	// realFolders and targets hold the results of realFolder and target.
	realFolders, targets memo.Map[string, string]
}

type outcome[T any] struct {
	value T
	err   error
}

// NewTree returns a tree that reads from fsys.
func NewTree(fsys FS) *Tree { return &Tree{fs: fsys, layout: new(layout)} }

// Version returns a tree that reads another version of t's files from fsys. A file whose text is the same is shared
// with t, and so is parsed once for both.
func (t *Tree) Version(fsys FS) *Tree { return &Tree{fs: fsys, like: t, layout: new(layout)} }

// Edited returns a tree that reads from fsys, in which only the text of files may differ from t's.
func (t *Tree) Edited(fsys FS) *Tree { return &Tree{fs: fsys, cache: t.cache, layout: t.layout} }

// FS returns what the tree reads from.
func (t *Tree) FS() FS { return t.fs }

// Read returns a regular file. Errors give the reason without the path.
func (t *Tree) Read(path string) (*File, error) {
	read := t.files.Get(path, func() outcome[*File] {
		file, err := t.read(path)
		return outcome[*File]{file, Reason(err)}
	})
	return read.value, read.err
}

func (t *Tree) read(path string) (*File, error) {
	if t.Entry(path).Kind == Special { // Even opening a device may have side effects.
		return nil, errNotRegular
	}
	data, err := t.fs.ReadFile(path)
	if err != nil {
		return nil, err
	}
	text := unsafe.String(unsafe.SliceData(data), len(data))
	if t.like != nil {
		if same, err := t.like.Read(path); err == nil && same.Text == text {
			return same, nil
		}
	}
	return t.cache.file(path, text, t.newFile), nil
}

func (t *Tree) newFile(path, text string) *File {
	file := NewFile(path, text)
	if first := t.originals.Get(text, func() *File { return file }); first != file {
		file.original = first
	}
	return file
}

// Size returns the length of a file, without reading it.
func (t *Tree) Size(path string) (int64, error) {
	if t.files.Has(path) {
		if file, err := t.Read(path); err == nil {
			return int64(len(file.Text)), nil
		}
	}
	info, err := t.fs.Stat(path)
	if err != nil {
		return 0, err
	}
	return info.Size(), nil
}

// Asked returns the paths that have been passed to Read, in no particular order.
func (t *Tree) Asked() []string { return t.files.Keys() }

// List returns a folder's entries in byte order. Callers must not change them.
func (t *Tree) List(dir string) ([]Entry, error) {
	listed := t.folders.Get(dir, func() outcome[[]Entry] {
		found, err := t.fs.ReadDir(dir)
		entries := make([]Entry, len(found))
		for i, e := range found {
			entries[i] = Entry{Name: e.Name(), Kind: kindOf(e.Type()), Link: e.Type()&fs.ModeSymlink != 0}
			if entries[i].Link {
				entries[i].Kind = t.stat(filepath.Join(dir, e.Name()), Dangling)
			}
		}
		slices.SortFunc(entries, func(a, b Entry) int { return strings.Compare(a.Name, b.Name) })
		return outcome[[]Entry]{entries, Reason(err)}
	})
	return listed.value, listed.err
}

// Entry describes path. It uses the folder's cached listing, so checking many names is cheap.
func (t *Tree) Entry(path string) Entry {
	dir, name := split(path)
	if dir == path || !isPlainName(name) {
		return Entry{Name: name, Kind: t.stat(path, Missing)}
	}
	return t.In(dir, name)
}

// In is like Entry for a path relative to dir.
func (t *Tree) In(dir, name string) Entry {
	if !isPlainName(name) {
		return t.Entry(filepath.Join(dir, name))
	}
	entries, err := t.List(dir)
	if errors.Is(err, fs.ErrPermission) { // A folder may allow access but not listing.
		return Entry{Name: name, Kind: t.stat(Join(dir, name), Missing)}
	}
	compare := func(e Entry, name string) int { return strings.Compare(e.Name, name) }
	if i, ok := slices.BinarySearchFunc(entries, name, compare); ok {
		return entries[i]
	}
	return Entry{Name: name}
}

// IsFile reports whether path is a regular file, or a link to one.
func (t *Tree) IsFile(path string) bool { return t.Entry(path).Kind == Regular }

// IsDir reports whether path is a folder, or a link to one.
func (t *Tree) IsDir(path string) bool { return t.Entry(path).Kind == Folder }

// Mode returns the permission bits of path after following links, or 0 if it does not exist.
func (t *Tree) Mode(path string) fs.FileMode {
	info, err := t.fs.Stat(path)
	if err != nil {
		return 0
	}
	return info.Mode().Perm()
}

// Real returns path with its links resolved as far as possible.
func (t *Tree) Real(path string) string {
	dir, name := split(path)
	if dir == path || !filepath.IsAbs(path) || t.Entry(path).Link {
		resolved, _ := resolve(path, t.target)
		return resolved
	}
	if real := t.realFolder(dir); real != dir || !isPlainName(name) {
		return Join(real, name)
	}
	return path
}

func (t *Tree) realFolder(dir string) string {
	return t.realFolders.Get(dir, func() string { return t.Real(dir) })
}

// target returns where a link points, and "" for anything else.
func (t *Tree) target(path string) string {
	if !t.Entry(path).Link {
		return ""
	}
	return t.targets.Get(path, func() string {
		target, _ := t.fs.Readlink(path)
		return target
	})
}

func (t *Tree) stat(path string, otherwise Kind) Kind {
	info, err := t.fs.Stat(path)
	if err != nil {
		return otherwise
	}
	return kindOf(info.Mode())
}

func kindOf(mode fs.FileMode) Kind {
	switch {
	case mode.IsRegular():
		return Regular
	case mode.IsDir():
		return Folder
	}
	return Special
}

// Reason removes the absolute path from an error, because callers format paths themselves.
func Reason(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	if linkErr, ok := errors.AsType[*os.LinkError](err); ok {
		return linkErr.Err
	}
	return err
}

// hasExecutableBit is false on systems whose files have no such bit.
var hasExecutableBit = runtime.GOOS != "windows"

// IsExecutable reports whether the file at path has any executable bit set. On Windows, where Ansible itself never
// runs, a file that starts with #! is assumed to be executable on the machine that uses it.
func (t *Tree) IsExecutable(path string) bool {
	if isSet := t.Mode(path)&0o111 != 0; isSet || hasExecutableBit {
		return isSet
	}
	file, err := t.Read(path)
	return err == nil && strings.HasPrefix(file.Text, "#!")
}
