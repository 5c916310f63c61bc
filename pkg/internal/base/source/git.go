package source

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/invcheck/invcheck/pkg/internal/base/lists"
)

// Revision is the file system as it would be with a git commit checked out here. It is safe for concurrent use.
//
// A path whose old content git does not have is read from the disk, and paths outside a sparse checkout are missing. An
// unchanged checkout therefore reads the same as its commit. No hook runs, and the working tree is not touched.
type Revision struct {
	FS
	// Commit is the commit's full ID, or "" for the index.
	Commit string

	top        string
	runFilters bool
	nodes      map[string]*gitNode
	repos      []*repository
	// disk, if set, is the working tree. A file that is unchanged there is not read from git.
	disk *Tree

	mu      sync.Mutex
	gaps    map[string]GapCause
	failure error
}

// Gap is a file or folder that may have changed undetected, because a Revision does not show it as it was.
type Gap struct {
	Path  string
	Cause GapCause
}

// GapCause is why a Revision does not show a path as it was.
type GapCause uint8

const (
	noGap GapCause = iota
	// Ignored is a path that git ignores. It has its current content.
	Ignored
	// Filtered is a file that may have changed, and that only a filter program can decode. It has its current content,
	// if any.
	Filtered
	// NotCheckedOut is a path that has changed, and that a sparse checkout leaves out. It is missing.
	NotCheckedOut
	// SubmoduleRefused is a submodule that git will not read, as when another user owns it. It has its current content.
	SubmoduleRefused
	// SubmoduleLost is a submodule that lacks its recorded commit. It has its current content.
	SubmoduleLost
)

// gitNode is a path in the revision, or the top of something that is read from the disk.
type gitNode struct {
	mode fs.FileMode
	repo *repository
	id   string
	// names are a folder's entries.
	names  []string
	onDisk bool
	// converted is set for a file that git must convert, as it does on checkout.
	converted bool
	// checkedOut is set for a file that the checkout has in the same version, so the clone has its content.
	checkedOut bool
	// gap is recorded once the node, or anything under it, is read.
	gap GapCause
}

// OpenRevision reads the list of files at a revision of the repository that holds dir. The caller must close it.
// With runFilters, git runs the smudge filters that its configuration names.
func OpenRevision(ctx context.Context, dir, revision string, runFilters bool) (*Revision, error) {
	repo, err := findRepository(ctx, dir)
	if err != nil {
		return nil, err
	}
	commit, err := repo.commit(revision)
	if err != nil {
		return nil, err
	}
	return openCommit(repo, commit, runFilters)
}

// OpenIndex reads the list of files that are staged in the repository that holds dir. The caller must close it.
// indexFile is the value of GIT_INDEX_FILE, by which git gives a hook the index of the commit being made. It may be "".
func OpenIndex(ctx context.Context, dir, indexFile string) (*Revision, error) {
	repo, err := findRepository(ctx, dir)
	if err != nil {
		return nil, err
	}
	if indexFile != "" {
		repo.index = Abs(repo.top, indexFile)
	}
	return openCommit(repo, staged, false)
}

// staged is the commit ID that means the index.
const staged = ""

func openCommit(repo *repository, commit string, runFilters bool) (*Revision, error) {
	r := &Revision{Commit: commit, top: repo.top, runFilters: runFilters, gaps: map[string]GapCause{}}
	r.nodes = map[string]*gitNode{repo.top: {mode: gitFolder}}
	r.FS = FollowLinks(plainRevision{r})
	if err := r.addCommit(repo, commit); err != nil {
		return nil, err
	}
	return r, nil
}

// Tree returns a tree that reads from r. It takes each unchanged file from disk, which must read the working tree,
// so that the file is read and parsed once for both. Call it once, before anything is read.
func (r *Revision) Tree(disk *Tree) *Tree {
	r.disk = disk
	return disk.Version(r)
}

// Top returns the top folder of the repository, with links resolved.
func (r *Revision) Top() string { return r.top }

// HasHistory reports whether git knows the earlier content of path. It does not if git ignores the path or stores it
// through a filter, or if the path is outside the repository. path must contain no link.
func (r *Revision) HasHistory(path string) bool {
	_, node := r.nearest(path)
	return node != nil && node.gap == noGap
}

// Close ends the git processes that serve the files.
func (r *Revision) Close() {
	for _, repo := range r.repos {
		repo.close()
	}
}

// Gaps returns the gaps found so far, sorted by path. An ignored or filtered file counts once it is read.
func (r *Revision) Gaps() []Gap {
	r.mu.Lock()
	defer r.mu.Unlock()
	return lists.Map(slices.Sorted(maps.Keys(r.gaps)), func(path string) Gap { return Gap{path, r.gaps[path]} })
}

// Err returns git's first failure to read a file of the revision. Callers may have mistaken that failure for an
// unreadable file.
func (r *Revision) Err() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.failure
}

// Expect names files that will be read, so that a partial clone fetches the missing ones in one request.
func (r *Revision) Expect(paths []string) {
	wanted := map[*repository][]string{}
	for _, path := range paths {
		if node := r.nodes[path]; node != nil && node.repo != nil && node.repo.partial && !node.checkedOut &&
			!node.mode.IsDir() {
			wanted[node.repo] = append(wanted[node.repo], node.id)
		}
	}
	for repo, ids := range wanted {
		repo.prefetch(ids)
	}
}

func (r *Revision) noteGap(path string, cause GapCause) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.gaps[path] = cause
}

func (r *Revision) noteFailure(path string, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.failure == nil && err != nil && !errors.Is(err, errEnded) {
		r.failure = fmt.Errorf("cannot read %s: %w", Rel(r.top, path), err)
	}
}

func (r *Revision) addCommit(repo *repository, commit string) error {
	current, err := repo.checkout()
	if err != nil {
		return err
	}
	repo.current = current
	var files []gitFile
	if commit == staged {
		files = current.files()
	} else if files, err = repo.files(commit); err != nil {
		return err
	}
	ignored, err := repo.ignored()
	if err != nil {
		return err
	}
	files, changedOutside := current.within(files)
	for _, path := range changedOutside {
		r.noteGap(path, NotCheckedOut)
	}
	conversions, err := repo.conversions(files)
	if err != nil {
		return err
	}
	r.repos = append(r.repos, repo)
	for _, file := range files {
		if !file.mode.IsDir() {
			r.addFile(repo, file, current, conversions[file.path])
		} else if err := r.addSubmodule(repo.ctx, file); err != nil {
			return err
		}
	}
	for _, path := range ignored {
		r.addFromDisk(path, Ignored)
	}
	r.addFromDisk(filepath.Join(repo.top, ".git"), noGap) // It marks a project's root.
	return nil
}

func (r *Revision) addFile(repo *repository, file gitFile, current *checkout, by conversion) {
	node := &gitNode{
		mode:       current.mode(file),
		repo:       repo,
		id:         file.id,
		checkedOut: current.has(file),
		converted:  by != asStored,
	}
	switch {
	case by == asStored:
	case current.untouched(file):
		r.addFromDisk(file.path, noGap)
	case by == byProgram && !r.runFilters:
		r.addFromDisk(file.path, Filtered)
		if r.nodes[file.path] == nil { // It was deleted, and the stored content is still encoded.
			r.noteGap(file.path, Filtered)
		}
		return
	}
	r.add(file.path, node)
}

func (r *Revision) addSubmodule(ctx context.Context, file gitFile) error {
	cause := SubmoduleLost
	if _, err := os.Lstat(filepath.Join(file.path, ".git")); err == nil {
		if sub, err := findRepository(ctx, file.path); err != nil || sub.top != file.path {
			cause = SubmoduleRefused
		} else if _, err := sub.commit(file.id); err == nil {
			r.add(file.path, &gitNode{mode: gitFolder})
			return r.addCommit(sub, file.id)
		}
	}
	if entries, _ := os.ReadDir(file.path); len(entries) == 0 { // Not checked out, so it is empty on both sides.
		r.add(file.path, &gitNode{mode: gitFolder})
		return nil
	}
	r.addFromDisk(file.path, noGap)
	r.noteGap(file.path, cause)
	return nil
}

// addFromDisk adds what the disk has at path, except where the revision has its own entry.
func (r *Revision) addFromDisk(path string, gap GapCause) {
	found, err := os.Lstat(path)
	if err != nil {
		return
	}
	switch at, node := r.nearest(path); {
	case node == nil || node.onDisk || !node.mode.IsDir():
	case at != path:
		r.add(path, &gitNode{mode: found.Mode(), onDisk: true, gap: gap})
	case found.IsDir():
		entries, _ := os.ReadDir(path) // A folder that cannot be listed adds nothing.
		for _, entry := range entries {
			r.addFromDisk(filepath.Join(path, entry.Name()), gap)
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
