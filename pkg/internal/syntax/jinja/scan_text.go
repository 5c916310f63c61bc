package jinja

import (
	"strings"
	"unicode/utf8"

	"github.com/invcheck/invcheck/pkg/internal/syntax/pyre"
)

type tagKind uint8

const (
	noTag tagKind = iota
	variableTag
	blockTag
	commentTag
)

func (p *parser) skipSpace(pos int) int {
	for pos < len(p.text) && p.text[pos] == ' ' {
		pos++
	}
	if pos < len(p.text) && ' ' < p.text[pos] && p.text[pos] < utf8.RuneSelf {
		return pos
	}
	return len(p.text) - len(strings.TrimLeftFunc(p.text[pos:], pyre.IsSpace))
}

// tagInfo is what is known of a {{ }}, a {% %} or a {# #} once it is opened.
type tagInfo struct {
	start int
	// keyword is a statement's first word.
	keyword string
	// mark controls the whitespace before the tag: '-', '+' or 0.
	mark byte
	// stripsIndent is set if the blanks before the tag are dropped, by '-' or by lstrip_blocks.
	stripsIndent bool
}

// scanText reads up to the next tag and past its opening delimiter. It returns nil for no text.
func (p *parser) scanText() *Text {
	start := p.pos
	at, opener, kind := p.findTag()
	p.openTag(at, opener, kind)
	return p.textBeforeTag(start)
}

// findTag returns the next opening delimiter; if two start at the same offset, the longer wins.
func (p *parser) findTag() (at int, opener string, kind tagKind) {
	s := &p.syntax
	openers := [...]string{variableTag: s.VariableStart, blockTag: s.BlockStart, commentTag: s.CommentStart}
	first := s.VariableStart[0]
	sameFirst := s.BlockStart[0] == first && s.CommentStart[0] == first
	for at = p.pos; at < len(p.text); at++ {
		if sameFirst {
			skip := strings.IndexByte(p.text[at:], first)
			if skip < 0 {
				break
			}
			at += skip
		}
		for k, candidate := range openers {
			if len(candidate) > len(opener) && strings.HasPrefix(p.text[at:], candidate) {
				opener, kind = candidate, tagKind(k)
			}
		}
		if kind != noTag {
			return at, opener, kind
		}
	}
	return len(p.text), "", noTag
}

func (p *parser) openTag(at int, opener string, kind tagKind) {
	p.pos = at + len(opener)
	p.tagKind, p.tag = kind, tagInfo{start: at, mark: p.markAt(p.pos)}
	if p.tag.mark != 0 {
		p.pos++
	}
	lstrip := p.syntax.LstripBlocks && kind >= blockTag && p.tag.mark != '+'
	p.tag.stripsIndent = p.tag.mark == '-' || lstrip
}

func (p *parser) markAt(pos int) byte {
	if pos < len(p.text) && (p.text[pos] == '-' || p.text[pos] == '+') {
		return p.text[pos]
	}
	return 0
}

func (p *parser) textBeforeTag(start int) *Text {
	text := p.text[start:p.tag.start]
	if p.tag.mark == '-' {
		text = strings.TrimRightFunc(text, pyre.IsSpace)
	} else if p.tag.stripsIndent {
		bare := strings.TrimRightFunc(text, func(r rune) bool { return !isNewline(r) && pyre.IsSpace(r) })
		if end := start + len(bare); end == 0 || isNewline(rune(p.text[end-1])) {
			text = bare
		}
	}
	if text == "" {
		return nil
	}
	return &Text{stmtSpan{span{start, start + len(text)}}, withUnixNewlines(text)}
}

func isNewline(r rune) bool { return r == '\n' || r == '\r' }

func withUnixNewlines(text string) string {
	if strings.IndexByte(text, '\r') < 0 {
		return text
	}
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}

// closerAt returns the end of the current tag's closing delimiter if that, or its mark, is at pos.
func (p *parser) closerAt(pos int) (end int, mark byte, ok bool) {
	closer := p.syntax.BlockEnd
	mark = p.markAt(pos)
	if p.tagKind == variableTag {
		if closer = p.syntax.VariableEnd; mark == '+' {
			mark = 0
		}
	}
	if mark != 0 && strings.HasPrefix(p.text[pos+1:], closer) {
		return pos + 1 + len(closer), mark, true
	}
	return pos + len(closer), 0, strings.HasPrefix(p.text[pos:], closer)
}

// closeTag ends the current tag and skips the whitespace that it removes.
func (p *parser) closeTag(end int, mark byte) {
	trims := !p.syntax.NoTrimBlocks && p.tagKind != variableTag && mark == 0 && p.tag.keyword != "raw"
	if p.tagKind != variableTag {
		p.hasTags = true
	}
	p.pos, p.lastEnd = end, end
	switch {
	case mark == '-':
		p.pos = p.skipSpace(end)
	case trims:
		rest := strings.TrimPrefix(strings.TrimPrefix(p.text[end:], "\r"), "\n")
		p.pos = len(p.text) - len(rest)
	}
}

func (p *parser) skipComment() {
	length := strings.Index(p.text[p.pos:], p.syntax.CommentEnd)
	if length < 0 {
		fail(p.tag.start, "this comment is never closed")
	}
	var mark byte
	if length > 0 {
		mark = p.markAt(p.pos + length - 1)
	}
	p.closeTag(p.pos+length+len(p.syntax.CommentEnd), mark)
}

// rawText reads up to and past {% endraw %}. It returns nil for no text.
func (p *parser) rawText(raw tagInfo) *Text {
	const endraw = "endraw"
	start := p.pos
	for from := start; ; from = p.tag.start + 1 {
		skip := strings.Index(p.text[from:], p.syntax.BlockStart)
		if skip < 0 {
			failUnclosed(raw)
		}
		p.openTag(from+skip, p.syntax.BlockStart, blockTag)
		word := p.skipSpace(p.pos)
		if !strings.HasPrefix(p.text[word:], endraw) {
			continue
		}
		if end, mark, ok := p.closerAt(p.skipSpace(word + len(endraw))); ok {
			p.tag.keyword = endraw
			p.closeTag(end, mark)
			return p.textBeforeTag(start)
		}
	}
}
