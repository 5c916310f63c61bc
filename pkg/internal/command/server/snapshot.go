package server

import (
	"io/fs"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

// settleTime is the coarsest step of a file system's clock. Within one step, a file can change and keep its times.
const settleTime = 2 * time.Second

// snapshot is the disk as one check sees it. It reuses what the previous check read, if the file's status is unchanged.
type snapshot struct {
	source.FS
	started time.Time

	mu            sync.Mutex
	seen, earlier map[string]pathState
	// recent are the paths that were read so soon after a change that another may not show in their status.
	recent []string
}

// pathState is the state of one path.
type pathState struct {
	// info is nil if the path does not exist.
	info fs.FileInfo
	// content and entries are set only if they were read and a later change is certain to alter info.
	content []byte
	entries []fs.DirEntry
}

// newSnapshot starts a snapshot. before may be nil.
func newSnapshot(disk source.FS, before *snapshot) *snapshot {
	s := &snapshot{FS: disk, started: time.Now(), earlier: before.pathStates()}
	s.seen = make(map[string]pathState, len(s.earlier))
	return s
}

func (s *snapshot) pathStates() map[string]pathState {
	if s == nil {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return maps.Clone(s.seen)
}

// stateOf returns the state of path, as it was when the snapshot first read it.
func (s *snapshot) stateOf(path string) pathState {
	s.mu.Lock()
	found, isKnown := s.seen[path]
	s.mu.Unlock()
	if isKnown {
		return found
	}
	info, _ := s.Stat(path)
	if found = s.earlier[path]; !isUnchanged(found.info, info) {
		found = pathState{info: info}
	}
	s.note(path, found)
	return found
}

func (s *snapshot) note(path string, found pathState) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.seen[path] = found
}

func isUnchanged(was, now fs.FileInfo) bool {
	if was == nil || now == nil {
		return was == nil && now == nil
	}
	return was.Size() == now.Size() && was.Mode() == now.Mode() && was.ModTime().Equal(now.ModTime()) &&
		stampOf(was) == stampOf(now)
}

// stamp changes with every write to a file or folder. Unlike the modification time, no program can set it.
// It is zero where the system has none.
type stamp struct {
	inode uint64
	// changed is the time of the last status change, in nanoseconds.
	changed int64
}

// keep records what was read at path, unless a later change could go unnoticed.
func (s *snapshot) keep(path string, found pathState) {
	if s.isOldEnough(found.info) {
		s.note(path, found)
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.recent = append(s.recent, path)
}

func (s *snapshot) isOldEnough(info fs.FileInfo) bool {
	if info == nil {
		return false
	}
	changed := stampOf(info).changed
	return changed != 0 && s.started.Sub(time.Unix(0, changed)) > settleTime
}

func (s *snapshot) ReadFile(path string) (_ []byte, err error) {
	found := s.stateOf(path)
	if found.content == nil {
		if found.content, err = s.FS.ReadFile(path); err == nil {
			s.keep(path, found)
		}
	}
	return found.content, err
}

func (s *snapshot) ReadDir(path string) (_ []fs.DirEntry, err error) {
	found := s.stateOf(path)
	if found.entries == nil {
		if found.entries, err = s.FS.ReadDir(path); err == nil {
			s.keep(path, found)
		}
	}
	return slices.Clone(found.entries), err
}

// size counts the paths that were seen.
func (s *snapshot) size() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.seen)
}

// saw reports whether anything has asked about path.
func (s *snapshot) saw(path string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	_, isKnown := s.seen[path]
	return isKnown
}

// isOutdated reports whether the disk differs from what was seen.
func (s *snapshot) isOutdated(root string) bool {
	for path, was := range s.pathStates() {
		if isWatched(root, path) {
			if now, _ := s.Stat(path); !isUnchanged(was.info, now) {
				return true
			}
		}
	}
	return false
}

// isSettled reports whether isOutdated is sure to notice any change.
func (s *snapshot) isSettled(root string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return !slices.ContainsFunc(s.recent, func(path string) bool { return isWatched(root, path) })
}

// isWatched is false for the folders above root. They are listed only in the search for it, and places such as the home
// folder change all the time.
func isWatched(root, path string) bool { return path == root || !source.Within(path, root) }
