package server

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"strconv"
	"sync"

	"github.com/sourcegraph/jsonrpc2"

	"github.com/invcheck/invcheck/pkg/internal/base/memo"
)

// stream frames messages as the protocol does. The library's own ends the connection at the first malformed one.
type stream struct {
	in      *bufio.Reader
	out     io.Writer
	writing sync.Mutex
	// atEnd is called when the input ends, while answers can still be written.
	atEnd func()
}

// lengthHeader is not tied to the start of a line, so that it is found after a message that was longer than it said.
var lengthHeader = memo.Regexp(`(?i)content-length:\s*(\d+)\s*$`)

// ReadObject reads the next message that is well formed, and answers malformed ones with an error.
func (s *stream) ReadObject(message any) error {
	for {
		body, err := s.readBody()
		if err != nil {
			s.atEnd()
			return err
		}
		if json.Unmarshal(body, message) == nil {
			return nil
		}
		if err := s.refuse(body); err != nil {
			return err
		}
	}
}

func (s *stream) readBody() ([]byte, error) {
	length := int64(-1)
	for {
		line, err := s.in.ReadBytes('\n')
		if err != nil {
			return nil, err
		}
		if header := lengthHeader().FindSubmatch(line); header != nil {
			if length, err = strconv.ParseInt(string(header[1]), 10, 32); err != nil {
				length = -1
			}
		} else if length >= 0 && len(bytes.TrimSpace(line)) == 0 {
			var body bytes.Buffer
			_, err := io.CopyN(&body, s.in, length)
			return body.Bytes(), err
		}
	}
}

func (s *stream) refuse(body []byte) error {
	answer := struct {
		JSONRPC string          `json:"jsonrpc"`
		ID      json.RawMessage `json:"id"`
		Error   jsonrpc2.Error  `json:"error"`
	}{JSONRPC: "2.0", Error: jsonrpc2.Error{Code: jsonrpc2.CodeInvalidRequest, Message: "the message is not a request"}}
	var fields map[string]json.RawMessage
	if json.Unmarshal(body, &fields) == nil {
		answer.ID = fields["id"]
	} else if !json.Valid(body) {
		answer.Error = jsonrpc2.Error{Code: jsonrpc2.CodeParseError, Message: "the message is not JSON"}
	}
	return s.WriteObject(answer)
}

func (s *stream) WriteObject(message any) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	return jsonrpc2.VSCodeObjectCodec{}.WriteObject(s.out, message)
}

// Close leaves the streams to their owner.
func (*stream) Close() error { return nil }
