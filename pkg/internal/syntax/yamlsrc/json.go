package yamlsrc

import (
	"encoding/json"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/syntax/value"
)

// jsonReader accepts the same input as Python's json module. Its methods return nil for any other input.
type jsonReader struct {
	builder
	text string
	at   int
	err  *Error
	// values counts the keys and values so far, up to maxValues.
	values, maxValues int
	// openItems and openPairs hold the entries of the collections that are being read.
	openItems []*Node
	openPairs []Pair
}

// parseJSON returns neither a node nor an error if the file is not JSON.
func parseJSON(f *source.File) (*Node, *Error) {
	r := jsonReader{builder: newBuilder(f), text: f.Text, maxValues: jsonValues.Max()}
	r.doc.json = true
	root := r.value(0)
	if r.skipSpace(); root == nil || r.at < len(r.text) {
		return nil, r.err
	}
	return root, nil
}

func (r *jsonReader) skipSpace() {
	for r.at < len(r.text) && isSpace(r.text[r.at]) {
		r.at++
	}
}

func (r *jsonReader) accept(c byte) bool {
	r.skipSpace()
	if r.at == len(r.text) || r.text[r.at] != c {
		return false
	}
	r.at++
	return true
}

func (r *jsonReader) value(depth int) *Node {
	switch r.values++; {
	case r.values > r.maxValues:
		r.err = tooLarge(r.doc.file, jsonValues)
		return nil
	case depth > maxDepth:
		r.err = tooDeep(r.doc.file.Span(r.at-1, r.at))
		return nil
	case r.accept('"'):
		return r.string()
	case r.accept('{'):
		return r.object(depth)
	case r.accept('['):
		return r.array(depth)
	}
	length, class := jsonWord(r.text[r.at:])
	if length == 0 {
		return nil
	}
	n := r.node(r.at)
	n.Text, n.class = r.text[r.at:r.at+length], class
	r.at += length
	return n
}

// jsonWord returns the length and type of the number or constant that text starts with.
func jsonWord(text string) (int, class) {
	end := 0
	for end < len(text) && !isSpace(text[end]) && text[end] != ',' && text[end] != ']' && text[end] != '}' {
		end++
	}
	switch word := text[:end]; {
	case word == "null":
		return end, classNull
	case word == "true", word == "false":
		return end, classBool
	case word == "NaN", word == "Infinity", word == "-Infinity":
		return end, classFloat
	case end == 0, end > value.MaxDigits, !isDigit(word[end-1]), word[0] != '-' && !isDigit(word[0]),
		!json.Valid([]byte(word)):
		return 0, 0
	case strings.ContainsAny(word, ".eE"):
		return end, classFloat
	}
	return end, classInt
}

func (r *jsonReader) string() *Node {
	start, escaped := r.at, false
	for ; r.at < len(r.text) && r.text[r.at] >= ' '; r.at++ {
		switch r.text[r.at] {
		case '\\':
			escaped = true
			r.at++
		case '"':
			n := r.node(start - 1)
			n.Text, n.class, n.style = r.text[start:r.at], classString, DoubleQuoted
			r.at++
			if escaped && json.Unmarshal([]byte(r.text[start-1:r.at]), &n.Text) != nil {
				return nil
			}
			return n
		}
	}
	return nil
}

// entries calls read for each entry up to the closing bracket, and reports whether all of them parsed.
func (r *jsonReader) entries(closing byte, read func() bool) bool {
	if r.accept(closing) {
		return true
	}
	for read() {
		if !r.accept(',') {
			return r.accept(closing)
		}
	}
	return false
}

func (r *jsonReader) array(depth int) *Node {
	n, base := r.node(r.at-1), len(r.openItems)
	n.Kind, n.style = List, Flow
	if !r.entries(']', func() bool {
		item := r.value(depth + 1)
		r.openItems = append(r.openItems, item)
		return item != nil
	}) {
		return nil
	}
	n.Items = r.items.take(len(r.openItems) - base)
	copy(n.Items, r.openItems[base:])
	r.openItems = r.openItems[:base]
	return n
}

func (r *jsonReader) object(depth int) *Node {
	n, base := r.node(r.at-1), len(r.openPairs)
	n.Kind, n.style = Map, Flow
	if !r.entries('}', func() bool {
		var p Pair
		if r.accept('"') {
			p.Key = r.string()
			r.values++
		}
		if p.Key != nil && r.accept(':') {
			p.Value = r.value(depth + 1)
		}
		r.openPairs = append(r.openPairs, p)
		return p.Value != nil
	}) {
		return nil
	}
	pairs := r.pairs.take(len(r.openPairs) - base)
	copy(pairs, r.openPairs[base:])
	r.openPairs = r.openPairs[:base]
	r.setPairs(n, pairs, 0)
	return unwrap(n)
}

// unwrap returns the string inside the objects that Ansible's JSON uses for encrypted and unsafe text.
func unwrap(object *Node) *Node {
	if text := object.Get("__ansible_vault"); text.IsString() {
		text.class = classVault
		return text
	}
	if text := object.Get("__ansible_unsafe"); text.IsString() {
		text.flags |= isUnsafe
		return text
	}
	return object
}
