package source

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/invcheck/invcheck/pkg/internal/base/memo"
)

// checkout is what git's index tells of the working tree.
type checkout struct {
	*repository
	entries map[string]indexEntry
	// leftOut are the files, and the topmost folders, that a sparse checkout does not put on the disk.
	leftOut map[string]bool
}

type indexEntry struct {
	gitFile
	skipped bool
	// modified and size are those of the file on the disk when git last wrote or read it.
	modified time.Time
	size     int64
}

// indexRecord is an entry of `git ls-files -z -t --stage --debug`. Git does not promise the last part, so that may be missing.
var indexRecord = memo.Regexp(`(\S) (\d+) ([0-9a-f]+) \d\t([^\x00]*)\x00(?:.*\n  mtime: (\d+):(\d+)\n.*\n.*\n  size: (\d+))?`)

func (r *repository) checkout() (*checkout, error) {
	out, err := r.run("ls-files", "-z", "-t", "--stage", "--debug")
	c := &checkout{repository: r, entries: map[string]indexEntry{}, leftOut: map[string]bool{}}
	number := func(digits string) int64 {
		n, _ := strconv.ParseInt(digits, 10, 64) // With 0, no file passes for untouched.
		return n
	}
	for _, m := range indexRecord().FindAllStringSubmatch(out, -1) {
		file := r.file(m[4], m[2], m[3])
		c.entries[file.path] = indexEntry{file, m[1] == "S", time.Unix(number(m[5]), number(m[6])), number(m[7])}
	}
	c.findLeftOut()
	return c, err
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

// leftOutAs returns the one of leftOut that is or holds path, or "".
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

// has tells whether the index holds this version of a file.
func (c *checkout) has(file gitFile) bool { return c.entries[file.path].gitFile == file }

// untouched tells whether the disk holds this version of a file, by its time and size. Git's own test may run a filter.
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

// conversion is what turns a file as git stores it into the one on the disk. Line ends do not count: every reader takes both.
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
