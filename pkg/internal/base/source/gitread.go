package source

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"unsafe"
)

// plainRevision reads a revision without following links.
type plainRevision struct{ *Revision }

// readRevision reads path from git or from the disk, whichever has it.
func readRevision[T any](
	r plainRevision,
	path string,
	disk func(string) (T, error),
	git func(*gitNode) (T, error),
) (none T, err error) {
	at, node := r.nearest(path)
	switch {
	case node == nil || node.onDisk:
		return disk(path)
	case at != path:
		return none, NotFound(path)
	}
	found, err := git(node)
	if err != nil {
		return none, &fs.PathError{Op: "read", Path: path, Err: err}
	}
	return found, nil
}

func (r plainRevision) ReadFile(path string) ([]byte, error) {
	return readRevision(r, path, r.readFromDisk, func(node *gitNode) ([]byte, error) {
		if file := r.unchangedOnDisk(path, node); file != nil {
			return unsafe.Slice(unsafe.StringData(file.Text), len(file.Text)), nil
		}
		if err := checkReadable(r.describe(path)); err != nil {
			return nil, err
		}
		return r.content(path, node)
	})
}

// unchangedOnDisk returns the working tree's file if it has the content of node, and otherwise nil.
func (r plainRevision) unchangedOnDisk(path string, node *gitNode) *File {
	if r.disk == nil || !node.mode.IsRegular() || node.converted {
		return nil
	}
	if file, err := r.disk.Read(path); err == nil && node.hasText(file.Text) {
		return file
	}
	return nil
}

func (r plainRevision) content(path string, node *gitNode) (data []byte, err error) {
	if node.converted {
		data, err = node.repo.converted(node.id, path)
	} else {
		data, err = node.repo.blob(node.id)
	}
	r.noteFailure(path, err)
	return data, err
}

func (r plainRevision) readFromDisk(path string) ([]byte, error) {
	data, err := Disk{}.ReadFile(path)
	if at, node := r.nearest(path); err == nil && node != nil && node.gap != noGap {
		r.noteGap(at, node.gap)
	}
	return data, err
}

func (r plainRevision) ReadDir(path string) ([]fs.DirEntry, error) {
	return readRevision(r, path, os.ReadDir, func(node *gitNode) ([]fs.DirEntry, error) {
		if !node.mode.IsDir() {
			return nil, syscall.ENOTDIR
		}
		var entries []fs.DirEntry
		for _, name := range slices.Sorted(slices.Values(node.names)) {
			entries = append(entries, fs.FileInfoToDirEntry(r.describe(filepath.Join(path, name))))
		}
		return entries, nil
	})
}

func (r plainRevision) Stat(path string) (fs.FileInfo, error) {
	return readRevision(r, path, os.Stat, func(*gitNode) (fs.FileInfo, error) { return r.describe(path), nil })
}

func (r plainRevision) describe(path string) fs.FileInfo {
	node := r.nodes[path]
	return gitInfo{Info(filepath.Base(path), node.mode, 0), node}
}

// gitInfo asks git for a file's size only when it is needed, since a partial clone must fetch the file to know it.
type gitInfo struct {
	fs.FileInfo
	node *gitNode
}

func (i gitInfo) Size() int64 {
	if i.node.repo == nil {
		return 0
	}
	return i.node.repo.size(i.node.id)
}

func (r plainRevision) Readlink(path string) (string, error) {
	return readRevision(r, path, os.Readlink, func(node *gitNode) (string, error) {
		if node.mode&fs.ModeSymlink == 0 {
			return "", syscall.EINVAL
		}
		target, err := r.content(path, node)
		return string(target), err
	})
}
