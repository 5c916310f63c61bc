package server

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

// errEdited ends a request whose positions an edit has made invalid.
var errEdited = errors.New("the document has changed since the request")

// query is one request about a document.
type query struct {
	*server
	ctx     context.Context
	checker *checker
	path    string
	// buffer is the document as it was when the request came, or nil if it is not open.
	buffer *buffer
	// acceptsPartial is set for a request that editors send all the time, which must not cost a check of all projects.
	acceptsPartial bool
}

// aboutDocument makes a handler of a request about a document. The result is null unless it is an Ansible file.
func aboutDocument[P, R any](handle func(*query, P) (R, error)) handler {
	return func(s *server, raw json.RawMessage) (answer, error) {
		document, err := decode[documentParams](raw)
		if err != nil {
			return nil, err
		}
		params, err := decode[P](raw)
		if err != nil {
			return nil, err
		}
		path, _ := pathOf(document.TextDocument.URI)
		q := &query{server: s, path: path, buffer: s.session.buffer(path), checker: s.session.checkerFor(path)}
		return func(ctx context.Context) (any, error) {
			if q.ctx = ctx; q.checker == nil {
				return nil, nil
			}
			return handle(q, params)
		}, nil
	}
}

// current returns an analysis of the buffers and of the disk as they are now.
func (q *query) current() (*analysis, error) {
	// The check of an edit may not have looked at the disk, and watch does nothing while one runs.
	if _, err := q.checker.current(q.ctx); err != nil {
		return nil, err
	}
	q.checker.watch()
	for {
		a, err := q.checker.current(q.ctx)
		if err != nil || a.whole == nil || q.acceptsPartial && a.isEnoughFor(q.path) {
			return a, err
		}
		q.checker.recheck()
	}
}

// frequent marks the handler of a request that may be answered from a partial check.
func frequent[P, R any](handle func(*query, P) (R, error)) func(*query, P) (R, error) {
	return func(q *query, params P) (R, error) {
		q.acceptsPartial = true
		return handle(q, params)
	}
}

// document returns the current analysis, and the file that the request is about.
// The file is nil if there is no project.
func (q *query) document() (*analysis, *source.File, error) {
	a, err := q.current()
	if err != nil || a.workspace == nil {
		return a, nil, err
	}
	file, _ := a.tree.Read(q.path) // A file that cannot be read has no names.
	if file != nil && q.buffer != nil && file.Text != q.buffer.Text {
		return nil, nil, errEdited
	}
	return a, file, nil
}

// spot returns the current analysis, and an empty span at the position. The span is zero if there is no project.
func (q *query) spot(params positionParams) (*analysis, source.Span, error) {
	a, file, err := q.document()
	if file == nil {
		return nil, source.Span{}, err
	}
	offset := offsetOf(file, params.Position)
	return a, file.Span(offset, offset), nil
}
