package server

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/base/testtree"
)

// agedDisk makes every change look as if it were some seconds older. It counts the questions about paths.
type agedDisk struct {
	source.Disk
	seconds int64
	stats   *atomic.Int64
}

func (d agedDisk) Stat(path string) (fs.FileInfo, error) {
	d.stats.Add(1)
	info, err := d.Disk.Stat(path)
	if err == nil {
		info.Sys().(*syscall.Stat_t).Ctim.Sec -= d.seconds
	}
	return info, err
}

func TestTypingReusesOnlyASettledDisk(t *testing.T) {
	for _, c := range []struct {
		name       string
		age        int64
		wantsReuse bool
	}{{"old files", 3600, true}, {"files that have just changed", -3600, false}} {
		t.Run(c.name, func(t *testing.T) {
			root, disk := testtree.Write(t, shop), agedDisk{seconds: c.age, stats: new(atomic.Int64)}
			s := &server{Options: Options{Disk: disk, Getenv: func(string) string { return "" }}}
			checker, open := &checker{dir: root}, buffers{}
			typeIn := func(file, text string) (stats int64) {
				path, before := filepath.Join(root, file), disk.stats.Load()
				open = open.with(path, &buffer{File: source.NewFile(path, text)})
				checker.last = s.analyse(t.Context(), checker, checkRequest{open: open, isAfterEdits: true})
				return disk.stats.Load() - before
			}
			typeIn("site.yml", site+"- hosts: wbe\n")
			same(t, typeIn("site.yml", site+"- hosts: ewb\n") == 0, c.wantsReuse)
			same(t, checker.last.findings[len(checker.last.findings)-1].Name, "ewb")

			typeIn("unsaved.yml", "- hosts: wbe\n") // It is in no listing of the disk.
			same(t, filepath.Base(checker.last.findings[len(checker.last.findings)-1].Span.Path()), "unsaved.yml")
		})
	}
}

func TestTypingInAFolderWithNothingToCheckLooksAtTheDisk(t *testing.T) {
	root := testtree.Write(t, "-- notes.yml --\na: 1\n")
	disk := agedDisk{seconds: 3600, stats: new(atomic.Int64)}
	s, c := &server{Options: Options{Disk: disk, Getenv: func(string) string { return "" }}}, &checker{dir: root}
	path := filepath.Join(root, "notes.yml")
	request := checkRequest{open: buffers{path: {File: source.NewFile(path, "a: 2\n")}}, isAfterEdits: true}
	c.last = s.analyse(t.Context(), c, request)
	same(t, c.last.isEmpty(), true)
	if err := os.WriteFile(filepath.Join(root, "site.yml"), []byte(site), 0o600); err != nil {
		t.Fatal(err)
	}
	same(t, s.analyse(t.Context(), c, request).isEmpty(), false)
}

func TestARequestAfterTypingSeesTheDiskAsItIs(t *testing.T) {
	e := connect(t, testtree.Write(t, shop), agedDisk{seconds: 3600, stats: new(atomic.Int64)}).initialize(nil)
	e.put("site.yml", site+"- hosts: wbe\n")
	e.shows(typo)
	if err := os.WriteFile(e.path("hosts"), []byte("[web]\nweb1\n[db]\nreplaced1\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	e.put("site.yml", site)
	var hover json.RawMessage
	e.must(&hover, "textDocument/hover", e.at("site.yml", "hosts: d‸b"))
	same(t, strings.Contains(string(hover), "replaced1"), true)
}
