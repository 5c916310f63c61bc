package source

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/invcheck/invcheck/pkg/internal/base/lists"
)

// checkout is what git's index records about the working tree.
type checkout struct {
	*repository
	entries map[string]indexEntry
	// leftOut are the files, and the topmost folders, that a sparse checkout does not put on the disk.
	leftOut map[string]bool
	// written is when the index was last written.
	written time.Time
}

type indexEntry struct {
	gitFile
	skipped bool
	// modified and size are those of the file on the disk when git last wrote or read it.
	modified time.Time
	size     int64
}

func (r *repository) checkout() (*checkout, error) {
	c := &checkout{repository: r, entries: map[string]indexEntry{}, leftOut: map[string]bool{}}
	if index, err := os.Stat(cmp.Or(r.index, filepath.Join(r.gitDir, "index"))); err == nil {
		c.written = index.ModTime()
	}
	out, err := r.run("ls-files", "-z", "-t", "--stage", "--debug")
	for out != "" {
		var record string
		record, out, _ = strings.Cut(out, "\x00")
		head, name, _ := strings.Cut(record, "\t")
		fields := strings.Fields(head) // tag, mode, ID, stage
		if len(fields) != 4 {
			return nil, fmt.Errorf("git ls-files: unexpected line %q", record)
		}
		entry := indexEntry{gitFile: r.file(name, fields[1], fields[2]), skipped: fields[0] == "S"}
		for strings.HasPrefix(out, " ") {
			record, out, _ = strings.Cut(out, "\n")
			entry.readDebugLine(strings.TrimSpace(record))
		}
		c.entries[entry.path] = entry
	}
	c.findLeftOut()
	return c, err
}

// readDebugLine parses a line that --debug adds. The format is not guaranteed; without these lines, no file counts as
// untouched.
func (e *indexEntry) readDebugLine(line string) {
	number := func(digits string) int64 {
		n, _ := strconv.ParseInt(digits, 10, 64)
		return n
	}
	if rest, ok := strings.CutPrefix(line, "mtime: "); ok {
		seconds, nanoseconds, _ := strings.Cut(rest, ":")
		e.modified = time.Unix(number(seconds), number(nanoseconds))
	} else if rest, ok := strings.CutPrefix(line, "size: "); ok {
		size, _, _ := strings.Cut(rest, "\t")
		e.size = number(size)
	}
}

// files returns the staged files, sorted by path.
func (c *checkout) files() []gitFile {
	return lists.Map(slices.Sorted(maps.Keys(c.entries)), func(path string) gitFile { return c.entries[path].gitFile })
}

func (c *checkout) findLeftOut() {
	wanted := map[string]bool{c.top: true} // A folder that the user has deleted is not left out.
	for path, entry := range c.entries {
		for ; !entry.skipped && !wanted[path]; path = filepath.Dir(path) {
			wanted[path] = true
		}
	}
	isLeftOut := func(path string) bool {
		if wanted[path] {
			return false
		}
		_, err := os.Lstat(path)
		return err != nil
	}
	for path, entry := range c.entries {
		if !entry.skipped || c.leftOutAs(path) != "" || !isLeftOut(path) {
			continue
		}
		for isLeftOut(filepath.Dir(path)) {
			path = filepath.Dir(path)
		}
		c.leftOut[path] = true
	}
}

// leftOutAs returns the entry of leftOut that equals or contains path, or "".
func (c *checkout) leftOutAs(path string) string {
	for ; len(c.leftOut) > 0 && len(path) > len(c.top); path = filepath.Dir(path) {
		if c.leftOut[path] {
			return path
		}
	}
	return ""
}

// within returns the files of a commit that are not left out, and those of leftOut that differ from the commit.
func (c *checkout) within(files []gitFile) (kept []gitFile, changed []string) {
	differs, old := map[string]bool{}, map[string]bool{}
	for _, file := range files {
		if top := c.leftOutAs(file.path); top == "" {
			kept = append(kept, file)
		} else {
			old[file.path], differs[top] = true, differs[top] || !c.has(file)
		}
	}
	for path := range c.entries {
		if top := c.leftOutAs(path); top != "" && !old[path] {
			differs[top] = true
		}
	}
	return kept, slices.DeleteFunc(slices.Collect(maps.Keys(differs)), func(top string) bool { return !differs[top] })
}

// has reports whether the index holds this version of a file.
func (c *checkout) has(file gitFile) bool { return c.entries[file.path].gitFile == file }

// untouched reports whether the disk has this version of a file, judging by its time and size. It does not ask git,
// which may run a filter.
func (c *checkout) untouched(file gitFile) bool {
	entry := c.entries[file.path]
	found, err := os.Lstat(file.path)
	return err == nil && c.has(file) && found.ModTime().Equal(entry.modified) && found.Size() == entry.size
}

// mode returns the mode that a file would have here. On a disk that ignores modes, all files may be executable.
func (c *checkout) mode(file gitFile) fs.FileMode {
	if c.ignoresModes && file.mode.IsRegular() && c.entries[file.path].mode == file.mode {
		if found, err := os.Lstat(file.path); err == nil && found.Mode().IsRegular() {
			return found.Mode()
		}
	}
	return file.mode
}

// conversion is how git converts a stored file on checkout. Line endings do not count, since every reader accepts both
// kinds.
type conversion uint8

const (
	asStored conversion = iota
	// byGit is `ident` or `working-tree-encoding`.
	byGit
	// byProgram is a filter, such as that of git-crypt or Git LFS.
	byProgram
)

// conversions returns the conversion of each file that has one, by the attributes of the working tree.
func (r *repository) conversions(files []gitFile) (map[string]conversion, error) {
	var names strings.Builder
	for _, file := range files {
		if file.mode.IsRegular() {
			fmt.Fprintf(&names, "%s\x00", Rel(r.top, file.path))
		}
	}
	out, err := r.feed(names.String(), "check-attr", "-z", "--stdin", "--all")
	found := map[string]conversion{}
	for fields := strings.Split(string(out), "\x00"); len(fields) >= 3; fields = fields[3:] {
		switch path, attribute, setting := filepath.Join(r.top, fields[0]), fields[1], fields[2]; {
		case attribute == "filter" && r.filters[setting]:
			found[path] = byProgram
		case (attribute == "ident" || attribute == "working-tree-encoding") && setting != "unset":
			found[path] = max(found[path], byGit)
		}
	}
	return found, err
}
