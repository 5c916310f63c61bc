package server

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/sourcegraph/jsonrpc2"

	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/base/testtree"
)

// spyDisk calls a function before each read of a file or folder.
type spyDisk struct {
	source.Disk
	before func(path string)
}

func (d spyDisk) ReadFile(path string) ([]byte, error) {
	d.before(path)
	return d.Disk.ReadFile(path)
}

func (d spyDisk) ReadDir(path string) ([]fs.DirEntry, error) {
	d.before(path)
	return d.Disk.ReadDir(path)
}

func (e *editor) fails(id any, code int64) {
	e.Helper()
	if m := e.reply(id); m.Error == nil || m.Error.Code != code {
		e.Errorf("the answer is %s and %v, want the error %d", m.Result, m.Error, code)
	}
}

func TestLifeCycle(t *testing.T) {
	e := connect(t, testtree.Write(t, shop), source.Disk{})
	e.fails(e.request("textDocument/hover", object{}), codeServerNotInitialized)
	e.initialize(nil)
	e.fails(e.request("initialize", object{}), jsonrpc2.CodeInvalidRequest)
	e.must(nil, "shutdown", nil)
	e.fails(e.request("textDocument/hover", object{}), jsonrpc2.CodeInvalidRequest)
	e.notify("exit", nil)
	if err := <-e.ended; err != nil {
		t.Errorf("exit after shutdown gives %v", err)
	}

	e = edit(t, shop)
	e.notify("exit", nil)
	if err := <-e.ended; !errors.Is(err, ErrNoShutdown) {
		t.Errorf("exit alone gives %v", err)
	}

	e = edit(t, shop)
	last := e.request("textDocument/hover", e.at("site.yml", "hosts: d‸b"))
	e.out.Close()
	if m := e.reply(last); !strings.Contains(string(m.Result), "db1") {
		t.Errorf("the last request gets %s and %v", m.Result, m.Error)
	}
	if err := <-e.ended; err != nil {
		t.Errorf("the end of the input gives %v", err)
	}
}

func TestMalformedMessagesDoNotEndTheServer(t *testing.T) {
	e := edit(t, shop)
	for body, code := range map[string]int64{
		`{"jsonrpc": `: jsonrpc2.CodeParseError, ``: jsonrpc2.CodeParseError,
		`[]`: jsonrpc2.CodeInvalidRequest, `{}`: jsonrpc2.CodeInvalidRequest, `7`: jsonrpc2.CodeInvalidRequest,
	} {
		e.sendBody(body)
		e.fails("null", code)
	}
	e.sendBody(`{"id": "x", "method": 7}`)
	e.fails(`"x"`, jsonrpc2.CodeInvalidRequest)
	fmt.Fprint(e.out, "not a header\r\n\r\nContent-Length: 99999999999999999999\r\n\r\n"+
		"Content-Length: 2\r\n\r\n{\"longer\": 1}")
	e.fails("null", jsonrpc2.CodeParseError)
	e.sendBody(`null`)
	e.notify("textDocument/didOpen", "text")
	e.notify("textDocument/didChange", object{"textDocument": e.document("never-opened.yml"),
		"contentChanges": []object{{"text": ""}}})
	e.notify("no/such/notification", nil)
	e.fails(e.request("no/such/request", nil), jsonrpc2.CodeMethodNotFound)
	e.fails(e.request("textDocument/hover", object{"position": "here"}), jsonrpc2.CodeInvalidParams)
	e.put("site.yml", site)
	for _, at := range []position{{-1, -1}, {0, -5}, {0, 999}, {999, 0}} {
		for _, method := range []string{"hover", "completion", "definition", "references", "prepareRename",
			"codeAction"} {
			e.must(nil, "textDocument/"+method, object{"textDocument": e.document("site.yml"), "position": at})
			e.must(nil, "textDocument/"+method, object{"textDocument": object{"uri": "untitled:1"}, "position": at})
		}
	}
	e.put("site.yml", site+"- hosts: wbe\n")
	e.shows("site.yml:7 wbe [group-mismatch]")
}

func TestAPanicCostsOneAnswer(t *testing.T) {
	var victim atomic.Value
	victim.Store("")
	e := connect(t, testtree.Write(t, shop+"-- .hidden/notes.yml --\na: web\n"), spyDisk{before: func(path string) {
		if filepath.Base(path) == victim.Load() {
			panic("a test")
		}
	}}).initialize(nil)
	at := e.at("site.yml", "hosts: w‸eb")
	e.must(nil, "textDocument/prepareRename", at)
	victim.Store("notes.yml") // Only the search for a name reads it.
	e.fails(e.request("textDocument/references", at), jsonrpc2.CodeInternalError)

	victim.Store("db.yml")
	for e.write("group_vars/db.yml", "port: 1\n"); len(e.told) == 0; {
		e.next()
	}
	victim.Store("")
	e.put("site.yml", site+"- hosts: wbe\n")
	e.shows("site.yml:7 wbe [group-mismatch]")
}

func TestStaleWorkIsDropped(t *testing.T) {
	reading, release := make(chan struct{}), make(chan struct{})
	hold := sync.OnceFunc(func() { close(reading); <-release })
	e := connect(t, testtree.Write(t, shop+"- hosts: wbe\n"), spyDisk{before: func(path string) {
		if filepath.Base(path) == "db.yml" {
			hold()
		}
	}}).initialize(nil)
	<-reading
	at := e.at("site.yml", "hosts: w‸eb")
	cancelled, overtaken := e.request("textDocument/hover", at), e.request("textDocument/hover", at)
	e.put("site.yml", site)
	e.notify("$/cancelRequest", object{"id": cancelled})
	e.fails(cancelled, codeRequestCancelled)
	close(release)
	for isAnswered, isPublished := false, false; !isAnswered || !isPublished; {
		m := e.next()
		if _, isPublished = e.shown["site.yml"]; len(e.marks()) > 0 {
			t.Fatalf("the overtaken check shows %q", e.marks())
		}
		if string(m.ID) == fmt.Sprint(overtaken) {
			isAnswered = true
			same(t, m.Error.Code, codeContentModified)
		}
	}
}

func TestAnUnrelatedWorkspaceIsNotSearched(t *testing.T) {
	var reads atomic.Int32
	root := testtree.Write(t, "-- compose.yml --\nservices: {}\n-- src/inventory/stock.go --\npackage inventory\n"+
		"-- deep/hosts --\n[web]\nweb1\n-- deep/site.yml --\n- hosts: web\n- hosts: wbe\n")
	e := connect(t, root, spyDisk{before: func(path string) {
		if filepath.Base(path) == "deep" {
			reads.Add(1)
		}
	}}).initialize(nil)
	for _, file := range []string{"compose.yml", "src/inventory/stock.go"} {
		e.must(nil, "textDocument/hover", e.put(file, e.text(file)+"\n"))
	}
	same(t, reads.Load(), 0)

	e.at("deep/site.yml", "‸")
	e.shows("deep/site.yml:2 wbe [group-mismatch]")
}

func TestOnlyAnEditThatMayMatterStartsACheck(t *testing.T) {
	root, checks := testtree.Write(t, shop+"-- src/main.rs --\nfn main() {}\n"), 0
	real := &server{Options: Options{Disk: source.Disk{}, Getenv: os.Getenv}}
	s := newSession(t.Context(), source.Disk{},
		func(ctx context.Context, c *checker, r checkRequest) *analysis {
			checks++
			return real.analyse(ctx, c, r)
		}, func() {})
	s.changeFolders([]string{root}, nil)
	s.startAnsibleFolders()
	for _, c := range []struct {
		file, text string
		want       int
	}{
		{"", "", 1}, {"src/main.rs", "fn main() { }", 1}, {"site.yml", "", 2},
		{"run.sh", "ansible-playbook site.yml", 3}, {"notes.txt", "words", 3},
		{"new.yml", "- hosts: ", 4},
	} {
		if path := filepath.Join(root, c.file); c.file != "" {
			s.setBuffer(path, &buffer{File: source.NewFile(path, c.text)})
		}
		if _, err := s.checkers[0].current(t.Context()); err != nil || checks != c.want {
			t.Errorf("after %s there are %d checks, want %d; %v", c.file, checks, c.want, err)
		}
	}
}

func TestFolders(t *testing.T) {
	const project = "-- %[1]s/hosts --\n[web]\nweb1\n-- %[1]s/site.yml --\n- hosts: web\n- hosts: wbe\n"
	root := testtree.Write(t, fmt.Sprintf(project, "a")+fmt.Sprintf(project,
		"b")+"-- b/.invcheck.yml --\nversion: 1\nrules: {group-mismatch: off}\n")
	const inA, inB = "a/site.yml:2 wbe [group-mismatch]", "b/site.yml:2 wbe [group-mismatch]"

	t.Run("none", func(t *testing.T) {
		e := connect(t, root, source.Disk{})
		e.must(nil, "initialize", object{"rootUri": nil})
		e.at("a/site.yml", "‸")
		e.shows(inA)
	})
	t.Run("added and removed", func(t *testing.T) {
		e := connect(t, root, source.Disk{})
		e.must(nil, "initialize", object{"workspaceFolders": []object{e.document("b")}})
		e.notify("workspace/didChangeWorkspaceFolders", object{"event": object{"added": []object{e.document("a")}}})
		e.shows(inA)
		e.notify("workspace/didChangeWorkspaceFolders", object{"event": object{"removed": []object{e.document("a")}}})
		e.shows()
	})
	t.Run("inner settings", func(t *testing.T) {
		e := connect(t, root, source.Disk{}).initialize(nil)
		e.at("a/site.yml", "‸")
		e.shows(inA, inB)
		e.at("b/site.yml", "‸")
		e.shows(inA)
	})
}
