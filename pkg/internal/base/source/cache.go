package source

import (
	"maps"
	"sync"
)

// Cache keeps files, and everything parsed from them, from one Tree to the next. A tree still reads every file, and
// uses the cached one only if the text is the same, so the cache is never stale. The zero Cache is ready to use, and
// safe for concurrent use.
type Cache struct {
	mu    sync.Mutex
	files map[string]cachedFile
	// sweeps counts the calls of Sweep.
	sweeps int
}

type cachedFile struct {
	*File
	// lastRead is the value of sweeps when the file was last read.
	lastRead int
}

// Tree returns a new tree that reads from fsys.
func (c *Cache) Tree(fsys FS) *Tree { return &Tree{fs: fsys, cache: c, layout: new(layout)} }

// Sweep removes the files that no tree has read since the previous sweep.
func (c *Cache) Sweep() {
	c.mu.Lock()
	defer c.mu.Unlock()
	maps.DeleteFunc(c.files, func(_ string, cached cachedFile) bool { return cached.lastRead < c.sweeps })
	c.sweeps++
}

// file returns the cached file if it has this text, and otherwise a new one. A nil cache stores nothing.
func (c *Cache) file(path, text string, newFile func(path, text string) *File) *File {
	if c == nil {
		return newFile(path, text)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	file := c.files[path].File
	if file == nil || file.Text != text {
		file = newFile(path, text)
	}
	if c.files == nil {
		c.files = map[string]cachedFile{}
	}
	c.files[path] = cachedFile{file, c.sweeps}
	return file
}
