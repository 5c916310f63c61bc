package server

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"sync"

	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/workspace/settings"
)

// session holds the editor's open documents, and a checker for each folder that has Ansible files.
// Only the goroutine that reads messages changes it.
type session struct {
	ctx     context.Context
	stop    context.CancelFunc
	disk    source.FS
	analyse analyser
	// changed is called when the analyses have changed.
	changed func()
	folders []string

	// mu guards the rest against other goroutines' reads.
	mu       sync.Mutex
	open     buffers
	checkers []*checker
}

func newSession(ctx context.Context, disk source.FS, analyse analyser, changed func()) *session {
	s := &session{disk: disk, analyse: analyse, changed: changed}
	s.ctx, s.stop = context.WithCancel(ctx)
	return s
}

func (s *session) buffer(path string) *buffer {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.open[path]
}

func (s *session) isEditedSince(open buffers) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return !maps.Equal(s.open, open)
}

// analyses returns the newest analysis of each folder.
func (s *session) analyses() (all []*analysis) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, c := range s.checkers {
		if a, _ := c.latest(); a != nil {
			all = append(all, a)
		}
	}
	return all
}

func (s *session) tree() *source.Tree {
	return source.NewTree(newView(newSnapshot(s.disk, nil), s.open))
}

func (s *session) changeFolders(added, removed []string) {
	s.folders = append(lists.Keep(s.folders, func(dir string) bool { return !slices.Contains(removed, dir) }), added...)
	if len(removed) == 0 {
		return
	}
	s.mu.Lock()
	s.checkers = lists.Keep(s.checkers, func(c *checker) bool {
		isWanted := s.folderOf(c.dir) != "" && !slices.Contains(removed, c.dir)
		if !isWanted {
			c.stop()
		}
		return isWanted
	})
	s.mu.Unlock()
	go s.changed()
}

// startAnsibleFolders starts checking the folders that have Ansible files at the top level.
// Any other folder is checked once such a file is opened.
func (s *session) startAnsibleFolders() {
	tree := s.tree()
	for _, dir := range s.folders {
		if !s.isStarted(dir) && isAnsibleFolder(tree, dir) {
			s.start(dir)
		}
	}
}

func (s *session) isStarted(dir string) bool {
	return slices.ContainsFunc(s.checkers, func(c *checker) bool { return c.dir == dir })
}

func (s *session) start(dir string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.checkers = append(s.checkers, startChecker(s.ctx, dir, s.open, s.analyse, s.changed))
}

// setBuffer opens or changes the document at path, or closes it if b is nil.
func (s *session) setBuffer(path string, b *buffer) {
	before := s.tree()
	s.mu.Lock()
	s.open = s.open.with(path, b)
	s.mu.Unlock()
	after := s.tree()
	mayMatter := sync.OnceValue(func() bool { return s.mayMatter(after, path) || s.mayMatter(before, path) })
	for _, c := range s.checkers {
		a, isCurrent := c.latest()
		// Until a check has finished, it is not known which files it reads.
		c.setBuffers(s.open, path, !isCurrent || a.isInput(path) || source.Within(a.root, path) && mayMatter())
	}
	if dir := s.projectOf(after, path); b != nil && dir != "" && !s.isStarted(dir) && s.isAnsibleFile(after, path) {
		s.start(dir)
	}
}

// changedOnDisk starts a check wherever one of the paths was read, or would now be found.
func (s *session) changedOnDisk(paths []string) {
	for _, c := range s.checkers {
		a, isCurrent := c.latest()
		if !isCurrent || !a.isEmpty() && slices.ContainsFunc(paths, a.dependsOn) {
			c.recheck()
		}
	}
}

// folderOf returns the innermost of the editor's folders around path, or "".
func (s *session) folderOf(path string) (found string) {
	for _, dir := range s.folders {
		if source.Within(dir, path) && len(dir) > len(found) {
			found = dir
		}
	}
	return found
}

// projectOf returns the folder in which to lint a file: the nearest with settings, or else
// the editor's folder around it. It is "" for a file outside those folders, unless the editor has none.
func (s *session) projectOf(tree *source.Tree, path string) string {
	folder := s.folderOf(path)
	if len(s.folders) == 0 && s.checkerOf(path) == nil {
		return filepath.Dir(path)
	}
	for dir := filepath.Dir(path); folder != "" && len(dir) > len(folder); dir = filepath.Dir(dir) {
		if tree.IsFile(filepath.Join(dir, settings.FileName)) {
			return dir
		}
	}
	return folder
}

// checkerOf returns the checker of the innermost folder around path, else one whose check reaches it, else nil.
func (s *session) checkerOf(path string) (found *checker) {
	for _, c := range s.checkers {
		if source.Within(c.dir, path) && (found == nil || len(c.dir) > len(found.dir)) {
			found = c
		}
	}
	for _, c := range s.checkers {
		if a, _ := c.latest(); found == nil && a != nil && (source.Within(a.root, path) || a.isInput(path)) {
			found = c
		}
	}
	return found
}

// checkerFor returns the checker that can answer for a file, or nil if it is not an Ansible file.
func (s *session) checkerFor(path string) *checker {
	c := s.checkerOf(path)
	if c == nil {
		return nil
	}
	if a, isCurrent := c.latest(); isCurrent && !a.isInput(path) && !s.mayMatter(s.tree(), path) {
		return nil
	}
	return c
}
