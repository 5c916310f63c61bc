package server

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/sourcegraph/jsonrpc2"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/base/testtree"
)

const site = `- hosts: web
  tasks:
    - group_by: key=warmed
- hosts: db
  tasks:
    - debug: msg="{{ groups['web'][0] }} {{ port }}"
`

const shop = `-- ansible.cfg --
[defaults]
inventory = hosts
-- hosts --
[web]
web1
web2

[db]
db1
-- group_vars/web.yml --
workers: 4
-- group_vars/db.yml --
# The store
port: 5432
-- site.yml --
` + site

// patience only ends a test that would hang.
const patience = time.Minute

type object = map[string]any

type message struct {
	ID     json.RawMessage
	Method string
	Params json.RawMessage
	Result json.RawMessage
	Error  *jsonrpc2.Error
}

// editor drives a server over its streams.
type editor struct {
	testing.TB
	root  string
	out   io.WriteCloser
	inbox chan message
	ended chan error
	count int
	open  map[string]string
	// shown are the diagnostics by file, and told the messages, as far as the inbox has been read.
	shown    map[string][]diagnostic
	told     []string
	versions map[string]int
}

// connect starts a server, and does not initialize it.
func connect(t testing.TB, root string, disk source.FS) *editor {
	in, toServer := io.Pipe()
	fromServer, out := io.Pipe()
	e := &editor{TB: t, root: root, out: toServer, inbox: make(chan message, 10000), ended: make(chan error, 1),
		open: map[string]string{}, shown: map[string][]diagnostic{}, versions: map[string]int{}}
	go func() {
		e.ended <- Serve(context.Background(), Options{In: in, Out: out, Log: io.Discard, Disk: disk,
			Getenv: func(string) string { return "" }, Lowest: diag.Warning})
	}()
	go func() {
		for from := (&stream{in: bufio.NewReader(fromServer), atEnd: func() {}}); ; {
			var m message
			if from.ReadObject(&m) != nil {
				return
			}
			e.inbox <- m
		}
	}()
	t.Cleanup(func() { toServer.Close(); fromServer.Close() })
	return e
}

var movesFiles = object{"workspace": object{"workspaceEdit": object{"resourceOperations": []string{"rename"}}}}

func (e *editor) initialize(capabilities object) *editor {
	e.must(nil, "initialize", object{"rootUri": uriOf(e.root), "capabilities": capabilities})
	e.notify("initialized", object{})
	return e
}

func edit(t testing.TB, archive string) *editor {
	return connect(t, testtree.Write(t, archive), source.Disk{}).initialize(movesFiles)
}

func (e *editor) sendBody(body string) {
	fmt.Fprintf(e.out, "Content-Length: %d\r\n\r\n%s", len(body), body)
}

func (e *editor) send(m object) {
	m["jsonrpc"] = "2.0"
	body, _ := json.Marshal(m)
	e.sendBody(string(body))
}

func (e *editor) notify(method string, params any) {
	e.send(object{"method": method, "params": params})
}

func (e *editor) next() (m message) {
	e.Helper()
	select {
	case m = <-e.inbox:
	case <-time.After(patience):
		e.Fatalf("the server is silent; it shows %q", e.marks())
	}
	switch m.Method {
	case "textDocument/publishDiagnostics":
		params, _ := decode[publishDiagnosticsParams](m.Params)
		e.shown[e.rel(params.URI)] = params.Diagnostics
		if params.Version != nil {
			e.versions[e.rel(params.URI)] = *params.Version
		}
	case "window/showMessage":
		params, _ := decode[messageParams](m.Params)
		e.told = append(e.told, params.Message)
	}
	return m
}

func (e *editor) request(method string, params any) int {
	e.count++
	e.send(object{"id": e.count, "method": method, "params": params})
	return e.count
}

func (e *editor) reply(id any) message {
	e.Helper()
	for {
		if m := e.next(); string(m.ID) == fmt.Sprint(id) {
			return m
		}
	}
}

func (e *editor) must(result any, method string, params any) {
	e.Helper()
	m := e.reply(e.request(method, params))
	if m.Error != nil {
		e.Fatalf("%s: %v", method, m.Error)
	}
	if result != nil {
		if err := json.Unmarshal(m.Result, result); err != nil {
			e.Fatal(err)
		}
	}
}

func (e *editor) path(file string) string { return filepath.Join(e.root, file) }

func (e *editor) document(file string) object { return object{"uri": uriOf(e.path(file))} }

func (e *editor) rel(uri string) string {
	path, _ := pathOf(uri)
	return source.Rel(e.root, path)
}

func (e *editor) write(file, text string) {
	if err := os.WriteFile(e.path(file), []byte(text), 0o600); err != nil {
		e.Fatal(err)
	}
}

// text returns a file as the editor sees it.
func (e *editor) text(file string) string {
	if text, isOpen := e.open[file]; isOpen {
		return text
	}
	saved, _ := os.ReadFile(e.path(file))
	return strings.TrimPrefix(string(saved), source.BOM)
}

// put replaces a buffer's text, and returns the parameters of a request at the ‸ in it.
func (e *editor) put(file, text string) object {
	before, after, _ := strings.Cut(text, "‸")
	e.count++
	document := e.document(file)
	document["version"], text = e.count, before+after
	if _, isOpen := e.open[file]; isOpen {
		e.notify("textDocument/didChange", object{"textDocument": document, "contentChanges": []object{{"text": text}}})
	} else {
		document["languageId"], document["text"] = "plaintext", text
		e.notify("textDocument/didOpen", object{"textDocument": document})
	}
	e.open[file] = text
	at := positionOf(source.NewFile(file, text), len(before))
	return object{"textDocument": e.document(file), "position": at, "range": textRange{at, at}}
}

// at opens a file, and returns the parameters of a request at the ‸ in a piece of it.
func (e *editor) at(file, piece string) object {
	e.Helper()
	plain := strings.Replace(piece, "‸", "", 1)
	if !strings.Contains(e.text(file), plain) {
		e.Fatalf("%s lacks %q", file, plain)
	}
	return e.put(file, strings.Replace(e.text(file), plain, piece, 1))
}

func (e *editor) close(file string) {
	delete(e.open, file)
	e.notify("textDocument/didClose", object{"textDocument": e.document(file)})
}

// place returns file:line and the text of a range.
func (e *editor) place(file string, r textRange) string {
	text := source.NewFile(file, e.text(file))
	return strings.TrimSpace(fmt.Sprintf("%s:%d %s", file, r.Start.Line+1,
		text.Text[offsetOf(text, r.Start):offsetOf(text, r.End)]))
}

// marks returns the place and the rule of each diagnostic.
func (e *editor) marks() (marks []string) {
	for file, diagnostics := range e.shown {
		for _, d := range diagnostics {
			marks = append(marks, fmt.Sprintf("%s [%s]", e.place(file, d.Range), d.Code))
		}
	}
	slices.Sort(marks)
	return marks
}

// shows waits until the diagnostics are just these.
func (e *editor) shows(marks ...string) {
	e.Helper()
	for slices.Sort(marks); !slices.Equal(e.marks(), marks); {
		e.next()
	}
}

func same[T any](t testing.TB, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}
