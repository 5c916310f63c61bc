package source

import (
	"crypto/sha1" //nolint:gosec // Git names its objects by this hash.
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"unsafe"
)

// Changes are the files and links that differ between a revision and a later version. Each list is in walk order.
type Changes struct {
	Added, Removed, Edited []string
}

// All returns the paths of all three kinds, sorted.
func (c Changes) All() []string {
	return slices.Sorted(slices.Values(slices.Concat(c.Added, c.Removed, c.Edited)))
}

// Changes compares r with the working tree, or with the tree of another Revision. Line endings do not count,
// and neither do the Gaps.
func (r *Revision) Changes(now *Tree) Changes {
	var c Changes
	r.compareFolder(&c, now, r.top, true)
	return c
}

// compareFolder compares the entries of dir, which either side may lack.
func (r *Revision) compareFolder(c *Changes, now *Tree, dir string, isFolderNow bool) {
	var names []string
	if node := r.nodes[dir]; node != nil {
		names = slices.Clone(node.names)
	}
	if isFolderNow {
		entries, _ := now.List(dir) // The files of a folder that cannot be listed count as removed.
		for _, entry := range entries {
			names = append(names, entry.Name)
		}
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		path := Join(dir, name)
		node, entry := r.nodes[path], Entry{}
		if name == ".git" || node != nil && node.onDisk {
			continue
		}
		if isFolderNow {
			entry = now.In(dir, name)
		}
		wasFolder, isFolder := node != nil && node.mode.IsDir(), entry.Kind == Folder && !entry.Link
		switch wasFile, isFile := node != nil && !wasFolder, entry.Kind != Missing && !isFolder; {
		case wasFile && !isFile:
			c.Removed = append(c.Removed, path)
		case isFile && !wasFile:
			c.Added = append(c.Added, path)
		case isFile && !r.isSame(node, now, path):
			c.Edited = append(c.Edited, path)
		}
		if wasFolder || isFolder {
			r.compareFolder(c, now, path, isFolder)
		}
	}
}

func (r *Revision) isSame(node *gitNode, now *Tree, path string) bool {
	isLink := now.Entry(path).Link
	if isLink != (node.mode&fs.ModeSymlink != 0) {
		return false
	}
	if other, ok := now.fs.(*Revision); ok && other.nodes[path] != nil && !other.nodes[path].onDisk {
		return other.nodes[path].id == node.id
	}
	if isLink {
		return node.hasText(filepath.ToSlash(now.target(path)))
	}
	// A file that was written no earlier than the index may have changed again within the same tick of the clock.
	current := node.repo.current
	entry := current.entries[path]
	if entry.id == node.id && entry.modified.Before(current.written) && current.untouched(entry.gitFile) {
		return true
	}
	file, err := now.Read(path)
	if err != nil || !node.converted {
		return err == nil && node.hasText(file.Text)
	}
	old, err := r.ReadFile(path)
	return err == nil && string(old) == file.Text
}

// Renames returns the old path of each added file that has the content of a removed file. Of several such files it
// prefers one with the same name. Otherwise it pairs an added and a removed file if no other has their name.
func (r *Revision) Renames(now *Tree, c Changes) map[string]string {
	origins := map[string]string{}
	if len(c.Removed) == 0 {
		return origins
	}
	ids := map[string]string{}
	for _, path := range c.Removed {
		ids[path] = r.nodes[path].id
	}
	idLength := len(ids[c.Removed[0]])
	for _, path := range c.Added {
		if file, err := now.Read(path); err == nil {
			ids[path] = blobID(strings.ReplaceAll(file.Text, "\r\n", "\n"), idLength)
		}
	}
	taken := map[string]bool{}
	pair := func(keyOf func(path string) string, onlyIfAlone bool) {
		removed, added := map[string][]string{}, map[string][]string{}
		for _, path := range c.Removed {
			if !taken[path] {
				removed[keyOf(path)] = append(removed[keyOf(path)], path)
			}
		}
		for _, path := range c.Added {
			if origins[path] == "" {
				added[keyOf(path)] = append(added[keyOf(path)], path)
			}
		}
		for key, paths := range added {
			if onlyIfAlone && len(paths)+len(removed[key]) > 2 {
				continue
			}
			for i := range min(len(paths), len(removed[key])) {
				origins[paths[i]], taken[removed[key][i]] = removed[key][i], true
			}
		}
	}
	pair(func(path string) string { return ids[path] + filepath.Base(path) }, false)
	pair(func(path string) string { return ids[path] }, false)
	pair(filepath.Base, true)
	return origins
}

// hasText reports whether text is the node's content, as stored or with the line endings of a Windows checkout.
func (n *gitNode) hasText(text string) bool {
	return blobID(text, len(n.id)) == n.id ||
		strings.Contains(text, "\r\n") && blobID(strings.ReplaceAll(text, "\r\n", "\n"), len(n.id)) == n.id
}

// blobID returns the ID that git gives to a file, in a repository whose IDs have that length.
func blobID(text string, idLength int) string {
	var h hash.Hash
	if idLength == hex.EncodedLen(sha256.Size) {
		h = sha256.New()
	} else {
		h = sha1.New() //nolint:gosec // See the import.
	}
	fmt.Fprintf(h, "blob %d\x00", len(text))
	h.Write(unsafe.Slice(unsafe.StringData(text), len(text)))
	return hex.EncodeToString(h.Sum(nil))
}

// InSubmodule reports whether path is in a submodule that the revision has read.
func (r *Revision) InSubmodule(path string) bool {
	return slices.ContainsFunc(
		r.repos,
		func(repo *repository) bool { return repo.top != r.top && Within(repo.top, path) },
	)
}
