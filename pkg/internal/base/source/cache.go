package source

import (
	"maps"
	"sync"
)

// Cache keeps files from one Tree to the next, and with them all that was parsed from them. A tree still reads
// every file, and takes the kept one only if the text is the same, so nothing in a cache can be stale.
// The zero Cache is ready to use, and safe for concurrent use.
type Cache struct {
	mu    sync.Mutex
	files map[string]keptFile
	// sweeps counts the calls of Sweep.
	sweeps int
}

type keptFile struct {
	*File
	// read is the cache's count of sweeps when the file was last read.
	read int
}

// Tree returns a new tree that reads from fsys.
func (c *Cache) Tree(fsys FS) *Tree { return &Tree{fs: fsys, cache: c} }

// Sweep forgets the files that no tree has read since the last sweep.
func (c *Cache) Sweep() {
	c.mu.Lock()
	defer c.mu.Unlock()
	maps.DeleteFunc(c.files, func(_ string, kept keptFile) bool { return kept.read < c.sweeps })
	c.sweeps++
}

// file returns the file that holds text. A nil cache keeps none.
func (c *Cache) file(path, text string) *File {
	if c == nil {
		return NewFile(path, text)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	file := c.files[path].File
	if file == nil || file.Text != text {
		file = NewFile(path, text)
	}
	if c.files == nil {
		c.files = map[string]keptFile{}
	}
	c.files[path] = keptFile{file, c.sweeps}
	return file
}
