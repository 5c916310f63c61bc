// Package server is a language server. It has no checks of its own: it overlays the editor's buffers on the disk,
// calls the same packages as the commands, and translates their results. It never writes a file.
package server

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"runtime/debug"
	"sync"

	"github.com/sourcegraph/jsonrpc2"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/release"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

const serverName = "invcheck"

// ErrNoShutdown is returned when the client sends exit without a shutdown request.
var ErrNoShutdown = errors.New("the editor sent exit without shutdown")

// Options configure a server.
type Options struct {
	In  io.Reader
	Out io.Writer
	// Log receives details for developers, such as the stack of a panic.
	Log    io.Writer
	Disk   source.FS
	Getenv func(string) string
	// Lowest is the lowest severity that is shown.
	Lowest  diag.Severity
	Version string
	// Release, if set, outranks the settings and the project's pin.
	Release *release.Release
}

type phase uint8

const (
	starting phase = iota
	running
	shutDown
)

// server handles notifications one by one in the order of their arrival, and each request in a goroutine.
type server struct {
	Options
	log       *log.Logger
	conn      *jsonrpc2.Conn
	client    clientCapabilities
	phase     phase
	exit      context.CancelCauseFunc
	session   *session
	publisher publisher
	// cancels has the context.CancelFunc of each request that is not yet answered, by its jsonrpc2.ID.
	cancels   sync.Map
	answering sync.WaitGroup
}

// Serve serves one editor until it sends exit, its input ends, or ctx is done.
func Serve(ctx context.Context, options Options) error {
	serving, exit := context.WithCancelCause(ctx)
	defer exit(nil)
	s := &server{Options: options, log: log.New(options.Log, serverName+": ", 0), exit: exit}
	s.session = newSession(serving, s.Disk, s.analyse, s.publish)
	conn := jsonrpc2.NewConn(serving, &stream{in: bufio.NewReader(s.In), out: s.Out, atEnd: s.answering.Wait}, s,
		jsonrpc2.SetLogger(s.log))
	<-conn.DisconnectNotify()
	if cause := context.Cause(serving); errors.Is(cause, ErrNoShutdown) {
		return cause
	}
	return ctx.Err()
}

// answer computes the result of a request. It runs concurrently with later messages.
type answer func(ctx context.Context) (any, error)

// handler handles a message, in the order of arrival. For a request it returns the rest of the work.
type handler func(s *server, params json.RawMessage) (answer, error)

var requests = map[string]handler{
	"initialize":                 sequential((*server).initialize),
	"shutdown":                   sequential((*server).shutdown),
	"textDocument/completion":    aboutDocument(frequent((*query).complete)),
	"textDocument/hover":         aboutDocument((*query).hover),
	"textDocument/definition":    aboutDocument((*query).definition),
	"textDocument/references":    aboutDocument((*query).references),
	"textDocument/prepareRename": aboutDocument((*query).prepareRename),
	"textDocument/rename":        aboutDocument((*query).rename),
	"textDocument/codeAction":    aboutDocument(frequent((*query).codeActions)),
}

var notifications = map[string]handler{
	"initialized":                         notification((*server).initialized),
	"exit":                                notification((*server).onExit),
	"$/cancelRequest":                     notification((*server).cancel),
	"textDocument/didOpen":                notification((*server).didOpen),
	"textDocument/didChange":              notification((*server).didChange),
	"textDocument/didSave":                notification((*server).didSave),
	"textDocument/didClose":               notification((*server).didClose),
	"workspace/didChangeWatchedFiles":     notification((*server).didChangeWatchedFiles),
	"workspace/didChangeWorkspaceFolders": notification((*server).didChangeWorkspaceFolders),
}

// Handle is called for each message in turn.
func (s *server) Handle(ctx context.Context, conn *jsonrpc2.Conn, message *jsonrpc2.Request) {
	if s.phase == starting {
		s.conn = conn
	}
	work, err := catchPanic(s.log, func() (answer, error) { return s.dispatch(message) })
	if message.Notif {
		if err != nil {
			s.log.Printf("%q: %v", message.Method, err)
		}
		return
	}
	ctx, cancel := context.WithCancel(ctx)
	s.cancels.Store(message.ID, cancel)
	s.answering.Go(func() {
		defer cancel()
		var result any
		if err == nil {
			result, err = catchPanic(s.log, func() (any, error) { return work(ctx) })
		}
		s.cancels.Delete(message.ID)
		// An answer that cannot be sent means that the editor is gone, which the reader will see.
		if err != nil {
			_ = conn.ReplyWithError(ctx, message.ID, protocolError(err))
		} else {
			_ = conn.Reply(ctx, message.ID, result)
		}
	})
}

func (s *server) dispatch(message *jsonrpc2.Request) (answer, error) {
	handle := requests[message.Method]
	if message.Notif {
		handle = notifications[message.Method]
	}
	switch {
	case handle == nil && message.Notif:
		return nil, nil
	case message.Method == "exit" && message.Notif:
	case s.phase == starting && message.Method != "initialize":
		return nil, &jsonrpc2.Error{Code: codeServerNotInitialized, Message: "initialize must come first"}
	case s.phase == shutDown:
		return nil, &jsonrpc2.Error{Code: jsonrpc2.CodeInvalidRequest, Message: "the server is shut down"}
	case handle == nil:
		return nil, &jsonrpc2.Error{Code: jsonrpc2.CodeMethodNotFound,
			Message: fmt.Sprintf("no method %q", message.Method)}
	}
	if message.Params == nil {
		return handle(s, json.RawMessage("null"))
	}
	return handle(s, *message.Params)
}

func decode[P any](raw json.RawMessage) (params P, err error) {
	if err := json.Unmarshal(raw, &params); err != nil {
		return params, &jsonrpc2.Error{Code: jsonrpc2.CodeInvalidParams, Message: err.Error()}
	}
	return params, nil
}

// sequential makes a handler of a request that is answered before the next message is read.
func sequential[P, R any](handle func(*server, P) (R, error)) handler {
	return func(s *server, raw json.RawMessage) (answer, error) {
		params, err := decode[P](raw)
		if err != nil {
			return nil, err
		}
		result, err := handle(s, params)
		return func(context.Context) (any, error) { return result, nil }, err
	}
}

func notification[P any](handle func(*server, P)) handler {
	return func(s *server, raw json.RawMessage) (answer, error) {
		params, err := decode[P](raw)
		if err == nil {
			handle(s, params)
		}
		return nil, err
	}
}

// errPanic reports a bug in invcheck.
var errPanic = errors.New("a bug in invcheck, whose details are in the server's log")

// catchPanic turns a panic into an error, so that only one request fails and the session goes on.
func catchPanic[T any](log *log.Logger, work func() (T, error)) (result T, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			log.Printf("panic: %v\n%s", cause, debug.Stack())
			err = errPanic
		}
	}()
	return work()
}

func protocolError(err error) *jsonrpc2.Error {
	if known, ok := errors.AsType[*jsonrpc2.Error](err); ok {
		return known
	}
	code := int64(codeRequestFailed)
	switch {
	case errors.Is(err, context.Canceled):
		code = codeRequestCancelled
	case errors.Is(err, errEdited):
		code = codeContentModified
	case errors.Is(err, errPanic):
		code = jsonrpc2.CodeInternalError
	}
	return &jsonrpc2.Error{Code: code, Message: shown(err.Error())}
}

func (s *server) initialize(params initializeParams) (*initializeResult, error) {
	if s.phase != starting {
		return nil, &jsonrpc2.Error{Code: jsonrpc2.CodeInvalidRequest, Message: "the server is already initialized"}
	}
	s.phase, s.client = running, params.Capabilities
	if len(params.WorkspaceFolders) == 0 {
		params.WorkspaceFolders = []identifier{{params.RootURI}}
	}
	s.session.changeFolders(pathsOf(params.WorkspaceFolders), nil)

	result := new(initializeResult)
	result.ServerInfo.Name, result.ServerInfo.Version = serverName, s.Version
	c := &result.Capabilities
	c.PositionEncoding = "utf-16"
	c.TextDocumentSync.OpenClose, c.TextDocumentSync.Change, c.TextDocumentSync.Save = true, syncIncremental, true
	c.CompletionProvider.TriggerCharacters = completionTriggers
	c.HoverProvider, c.DefinitionProvider, c.ReferencesProvider = true, true, true
	c.RenameProvider.PrepareProvider = true
	c.CodeActionProvider.CodeActionKinds = []string{quickFix}
	c.Workspace.WorkspaceFolders.Supported, c.Workspace.WorkspaceFolders.ChangeNotifications = true, true
	return result, nil
}

func (s *server) initialized(struct{}) { s.session.startAnsibleFolders() }

func (s *server) shutdown(struct{}) (*struct{}, error) {
	s.phase = shutDown
	s.answering.Wait()
	s.session.stop()
	return nil, nil
}

func (s *server) onExit(struct{}) {
	s.session.stop()
	s.answering.Wait()
	if s.phase != shutDown {
		s.exit(ErrNoShutdown)
	}
	s.exit(nil)
}

func (s *server) cancel(params struct{ ID jsonrpc2.ID }) {
	if cancel, ok := s.cancels.Load(params.ID); ok {
		cancel.(context.CancelFunc)()
	}
}

func (s *server) didOpen(params didOpenParams) {
	document := params.TextDocument
	if path, ok := pathOf(document.URI); ok {
		s.session.setBuffer(path, &buffer{File: source.NewFile(path, document.Text), uri: document.URI,
			version: document.Version})
	}
}

func (s *server) didChange(params didChangeParams) {
	path, _ := pathOf(params.TextDocument.URI)
	if before := s.session.buffer(path); before != nil {
		s.session.setBuffer(path, before.edited(params.TextDocument.Version, params.ContentChanges))
	}
}

func (s *server) didClose(params documentParams) {
	if path, _ := pathOf(params.TextDocument.URI); s.session.buffer(path) != nil {
		s.session.setBuffer(path, nil)
	}
}

func (s *server) didSave(params documentParams) {
	s.session.changedOnDisk(pathsOf([]identifier{params.TextDocument}))
}

func (s *server) didChangeWatchedFiles(params watchedFilesParams) {
	s.session.changedOnDisk(pathsOf(params.Changes))
}

func (s *server) didChangeWorkspaceFolders(params workspaceFoldersParams) {
	s.session.changeFolders(pathsOf(params.Event.Added), pathsOf(params.Event.Removed))
	s.session.startAnsibleFolders()
}

// notify sends a notification. If that fails the editor is gone, which the reader will see.
func (s *server) notify(method string, params any) {
	_ = s.conn.Notify(context.Background(), method, params)
}

// tell shows the user a message.
func (s *server) tell(severity int, message string) {
	s.notify("window/showMessage", messageParams{severity, serverName + ": " + message})
}
