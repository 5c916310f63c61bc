package source

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
)

// Revision is the file system as it would be with a git commit checked out. It is safe for concurrent use.
//
// Git keeps no history of paths outside the repository or of files that it ignores, so those come from the disk.
// Files are as git stores them: no filter runs, nor any hook, and the working tree is not touched.
type Revision struct {
	FS
	// Commit is the commit's full ID.
	Commit string
	// LostSubmodules are checked out, but lack the commit that the revision records. They read as empty folders.
	LostSubmodules []string

	top   string
	nodes map[string]*gitNode
	repos []*repository

	mu          sync.Mutex
	ignoredRead map[string]bool
}

// gitNode is a path in the revision, or the top of something that is read from the disk.
type gitNode struct {
	mode fs.FileMode
	size int64
	repo *repository
	id   string
	// names are a folder's entries.
	names           []string
	onDisk, ignored bool
}

// OpenRevision reads the list of files at a revision of the repository that holds dir. The caller must close it.
func OpenRevision(ctx context.Context, dir, revision string) (*Revision, error) {
	repo, err := findRepository(ctx, dir)
	if err != nil {
		return nil, err
	}
	commit, err := repo.commit(revision)
	if err != nil {
		return nil, err
	}
	r := &Revision{Commit: commit, top: repo.top, ignoredRead: map[string]bool{}}
	r.nodes = map[string]*gitNode{repo.top: {mode: gitFolder}}
	r.FS = FollowLinks(plainRevision{r})
	if err := r.addCommit(repo, commit); err != nil {
		return nil, err
	}
	return r, nil
}

// Close ends the git processes that serve the files.
func (r *Revision) Close() {
	for _, repo := range r.repos {
		repo.close()
	}
}

// IgnoredRead returns the ignored files and folders from which something has been read so far.
// Their content is today's, whatever the revision.
func (r *Revision) IgnoredRead() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Sorted(maps.Keys(r.ignoredRead))
}

func (r *Revision) addCommit(repo *repository, commit string) error {
	files, err := repo.files(commit)
	if err != nil {
		return err
	}
	ignored, err := repo.ignored()
	if err != nil {
		return err
	}
	r.repos = append(r.repos, repo)
	for _, file := range files {
		r.add(file.path, &gitNode{mode: file.mode, size: file.size, repo: repo, id: file.id})
		if file.mode.IsDir() {
			if err := r.addSubmodule(repo.ctx, file); err != nil {
				return err
			}
		}
	}
	for _, path := range ignored {
		r.addFromDisk(path, true)
	}
	r.addFromDisk(filepath.Join(repo.top, ".git"), false) // It marks a project's root.
	return nil
}

func (r *Revision) addSubmodule(ctx context.Context, file gitFile) error {
	sub, err := findRepository(ctx, file.path)
	if err != nil || sub.top != file.path {
		return nil // Not checked out, so it is an empty folder in the working tree too.
	}
	if _, err := sub.commit(file.id); err != nil {
		r.LostSubmodules = append(r.LostSubmodules, file.path)
		return nil
	}
	return r.addCommit(sub, file.id)
}

// addFromDisk adds what the disk has at path, except where the revision has something of its own.
func (r *Revision) addFromDisk(path string, ignored bool) {
	found, err := os.Lstat(path)
	if err != nil {
		return
	}
	switch at, node := r.nearest(path); {
	case node == nil || node.onDisk || !node.mode.IsDir():
	case at != path:
		r.add(path, &gitNode{mode: found.Mode(), size: found.Size(), onDisk: true, ignored: ignored})
	case found.IsDir():
		entries, _ := os.ReadDir(path) // What cannot be listed adds nothing to the revision's own folder.
		for _, entry := range entries {
			r.addFromDisk(filepath.Join(path, entry.Name()), ignored)
		}
	}
}

func (r *Revision) add(path string, node *gitNode) {
	if r.nodes[path] != nil || !Within(r.top, path) {
		return // Only a damaged tree names a path twice, or has "..".
	}
	dir := filepath.Dir(path)
	if r.nodes[dir] == nil {
		r.add(dir, &gitNode{mode: gitFolder})
	}
	r.nodes[path] = node
	r.nodes[dir].names = append(r.nodes[dir].names, filepath.Base(path))
}

// nearest returns the node of path, or else of the closest folder above it. Outside the repository there is none.
func (r *Revision) nearest(path string) (string, *gitNode) {
	if !Within(r.top, path) {
		return "", nil
	}
	for r.nodes[path] == nil {
		path = filepath.Dir(path)
	}
	return path, r.nodes[path]
}

// plainRevision reads a revision without following links.
type plainRevision struct{ *Revision }

// readRevision reads path from where it is kept.
func readRevision[T any](r plainRevision, path string, disk func(string) (T, error), git func(*gitNode) (T, error)) (none T, err error) {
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
		if node.mode.IsDir() {
			return nil, syscall.EISDIR
		}
		return node.repo.blob(node.id)
	})
}

func (r plainRevision) readFromDisk(path string) ([]byte, error) {
	data, err := os.ReadFile(path)
	if at, node := r.nearest(path); err == nil && node != nil && node.ignored {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.ignoredRead[at] = true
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
			child := r.nodes[filepath.Join(path, name)]
			entries = append(entries, fs.FileInfoToDirEntry(Info(name, child.mode, child.size)))
		}
		return entries, nil
	})
}

func (r plainRevision) Stat(path string) (fs.FileInfo, error) {
	return readRevision(r, path, os.Stat, func(node *gitNode) (fs.FileInfo, error) {
		return Info(filepath.Base(path), node.mode, node.size), nil
	})
}

func (r plainRevision) Readlink(path string) (string, error) {
	return readRevision(r, path, os.Readlink, func(node *gitNode) (string, error) {
		if node.mode&fs.ModeSymlink == 0 {
			return "", syscall.EINVAL
		}
		target, err := node.repo.blob(node.id)
		return string(target), err
	})
}
