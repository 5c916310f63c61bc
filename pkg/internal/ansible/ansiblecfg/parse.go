package ansiblecfg

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

// sharedSection provides defaults for every other section, and may appear more than once.
const sharedSection = "DEFAULT"

// sections holds the entries of a file by section and lower-case key.
type sections map[string]map[string]*entry

type entry struct {
	lines []string
	// span is the value, key the key, and section the name in the header above it.
	span, key, section source.Span
}

func (e *entry) value() string { return strings.TrimRight(strings.Join(e.lines, "\n"), "\n") }

func (s sections) get(section, key string) *entry {
	if e := s[section][key]; e != nil || s[section] == nil {
		return e
	}
	return s[sharedSection][key]
}

// parser reads the dialect of Python's configparser that Ansible uses.
type parser struct {
	sections sections
	section  map[string]*entry
	heading  source.Span
	// last is the entry that is continued by any line indented further than indent.
	last   *entry
	indent int
}

func parse(f *source.File) (sections, *Error) {
	if strings.HasPrefix(f.Text, source.BOM) {
		const message = "the file starts with a byte order mark, which Ansible rejects; save it as UTF-8 without one"
		return nil, &Error{Span: f.Line(1), Message: message}
	}
	p := parser{sections: sections{}}
	start := 0
	for line := range strings.Lines(f.Text) {
		if err := p.line(f.Span(start, start+len(line))); err != nil {
			return nil, err
		}
		start += len(line)
	}
	return p.sections, nil
}

func (p *parser) line(whole source.Span) *Error {
	content := trim(whole)
	if content.Start == content.End && p.last != nil {
		p.last.lines = append(p.last.lines, "")
	}
	if content = trim(cutComment(content)); content.Start == content.End {
		return nil
	}
	text, indent := content.Text(), utf8.RuneCountInString(whole.Text()[:content.Start-whole.Start])
	if p.last != nil && indent > p.indent {
		p.last.lines = append(p.last.lines, text)
		p.last.span.End = content.End
		return nil
	}
	p.indent = indent
	if end := strings.LastIndexByte(text, ']'); text[0] == '[' && end > 1 {
		return p.header(text[1:end], content)
	}
	return p.entry(content)
}

func (p *parser) header(name string, at source.Span) *Error {
	if p.sections[name] == nil {
		p.sections[name] = map[string]*entry{}
	} else if name != sharedSection {
		return &Error{Span: at, Message: fmt.Sprintf("section %q appears twice", name)}
	}
	p.section, p.last = p.sections[name], nil
	p.heading = at.File.Span(at.Start+1, at.Start+1+len(name))
	return nil
}

func (p *parser) entry(at source.Span) *Error {
	if p.section == nil {
		return &Error{Span: at, Message: "a section header such as [defaults] must come first"}
	}
	split := strings.IndexAny(at.Text(), "=:")
	if split <= 0 {
		return &Error{Span: at, Message: "expected a section header or key = value"}
	}
	name := trim(at.File.Span(at.Start, at.Start+split))
	key := strings.ToLower(name.Text())
	if p.section[key] != nil {
		return &Error{Span: name, Message: fmt.Sprintf("key %q appears twice in its section", key)}
	}
	value := trim(at.File.Span(at.Start+split+1, at.End))
	p.last = &entry{lines: []string{value.Text()}, span: value, key: name, section: p.heading}
	p.section[key] = p.last
	return nil
}

// cutComment drops a comment from a trimmed line. Only `;` may start one after other text, and needs a space before it.
func cutComment(line source.Span) source.Span {
	afterSpace := true
	for i, r := range line.Text() {
		if r == ';' && afterSpace || r == '#' && i == 0 {
			line.End = line.Start + i
			break
		}
		afterSpace = unicode.IsSpace(r)
	}
	return line
}

func trim(s source.Span) source.Span {
	s.End = s.Start + len(strings.TrimRightFunc(s.Text(), unicode.IsSpace))
	s.Start = s.End - len(strings.TrimLeftFunc(s.Text(), unicode.IsSpace))
	return s
}
