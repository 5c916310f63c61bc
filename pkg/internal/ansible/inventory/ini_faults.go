package inventory

import (
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/similar"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/syntax/pyre"
)

// closestKey returns the one of hosts, children and vars that word probably means.
func closestKey(word string) (string, bool) {
	switch lower := strings.ToLower(word); lower {
	case hostsKey, childrenKey, varsKey:
		return lower, true
	case "child", "childs", "groups", "subgroups":
		return childrenKey, true
	case "var", "variables":
		return varsKey, true
	}
	return similar.Closest(word, groupKeys)
}

// sectionOf returns the kind of section that a header starts, or "" if it is unknown.
func (r *iniReader) sectionOf(name, suffix piece) string {
	if suffix.text == "" {
		return hostsKey
	}
	if slices.Contains(groupKeys, suffix.text) {
		return suffix.text
	}
	right, ok := closestKey(suffix.text)
	if r.isBlanked(suffix.text) {
		return ""
	}
	f := newFault(RuleSyntax, r.at(suffix), suffix.text,
		"section suffix %s of group %s is not hosts, children or vars", quote(suffix.text), quote(name.text))
	if ok {
		f.suggest(right, strings.EqualFold(right, suffix.text))
	}
	r.refuse(f.detail(stopsReading))
	return right
}

// isBrokenHeader reports whether a line that starts with "[" was meant as a header, although Ansible does not read it
// as one.
func isBrokenHeader(line string) bool {
	inside, after, closed := strings.Cut(line[1:], "]")
	if !closed {
		return !strings.Contains(inside, "=")
	}
	_, suffix, hasColon := strings.Cut(inside, ":")
	if hasColon {
		return slices.Contains(groupKeys, suffix)
	}
	return !strings.HasPrefix(after, ":") || after == ":"
}

// brokenHeader refuses a header that does not parse, and then reads it as it was probably meant.
func (r *iniReader) brokenHeader(line piece) {
	end := strings.IndexByte(line.text+"]", ']')
	inside := line.sub(1, end)
	name, suffix := inside.trim(), piece{}
	if colon := strings.IndexByte(inside.text, ':'); colon >= 0 {
		name, suffix = inside.sub(0, colon).trim(), inside.sub(colon+1, len(inside.text)).trim()
	}
	section, _ := closestKey(suffix.text)
	if suffix.text == "" {
		section = hostsKey
	} else if strings.EqualFold(section, suffix.text) {
		suffix.text = section
	}
	right := "[" + strings.TrimSuffix(strings.Join(strings.Fields(name.text), "_")+":"+suffix.text, ":") + "]"
	shown := label(line.text[:min(end+1, len(line.text))])
	f := newFault(RuleSyntax, r.at(line.sub(0, len(shown))), shown, "%s is not a valid section header", quote(shown))
	after := strings.TrimSpace(line.text[min(end+1, len(line.text)):])
	switch {
	case r.isBlanked(line.text):
		r.open(name, section)
		return
	case isIPv6(inside.text):
		r.refuse(f.detail("an IPv6 address has brackets only when a port follows").suggest(inside.text, true))
		return
	case strings.Count(line.text, "[") > 1 && suffix.text != "" && !slices.Contains(groupKeys, suffix.text):
		r.refuse(f.detail("Ansible takes a line that starts and ends with a bracket for a header; " +
			"put the host's name in quotes"))
		return
	case name.text == "" || strings.ContainsAny(inside.text, "[="):
		r.refuse(f.detail("a header is [name], [name:children] or [name:vars], and takes no range or variable"))
		r.section = ""
		return
	case end == len(line.text):
		f.detail(`the closing "]" is missing`).suggest(right, false)
	case right == shown:
		f.Message = "section header " + quote(shown) + ` is followed by more than a "#" comment`
		if strings.HasPrefix(after, ";") {
			at := line.start + end + strings.IndexByte(line.text[end:], ';')
			f.edit(r.file.Span(at, at+1), "#", true)
		}
	case isPlainName(suffix.text) || suffix.text == "":
		f.detail("a header has no spaces, and a colon only before its suffix").
			suggest(right, !strings.ContainsFunc(name.text, pyre.IsSpace))
	}
	if r.refuse(f.detail(stopsReading)); !r.stopped {
		r.explained[r.groupName(name.text)] = strings.ContainsFunc(name.text, pyre.IsSpace)
		r.open(name, section)
	}
}

func (r *iniReader) yamlLine(word piece) *fault {
	name := label(word.text)
	f := newFault(RuleSyntax, r.at(word), name, "%s is YAML, but the file is read as INI", quote(name))
	if strings.HasSuffix(word.text, "::") {
		f.Message = "host " + quote(name) + " ends in a colon, which INI does not allow"
	} else if bare, ok := strings.CutSuffix(word.text, ":"); ok && name == word.text {
		f.suggest(bare, false)
	}
	return f.detail(stopsReading)
}

// bareWord reports words[i], which is not an assignment. It does not quote the word, which may be the rest of a
// password.
func (r *iniReader) bareWord(host piece, words []piece, i int) *fault {
	word, name := words[i], label(host.text)
	f := newFault(RuleSyntax, r.at(word), name, "host %s is followed by a word that is not key=value", quote(name))
	switch {
	case name != host.text:
		f.detail("a group's variables belong in a section of their own, [%s:vars]", clip(r.group.Name))
	case strings.HasPrefix(word.text, ";"):
		f.detail(`only "#" starts a comment after a host`).
			edit(r.file.Span(word.start, word.start+1), "#", r.file.Text[word.start] == ';')
	case i+1 < len(words) && strings.HasPrefix(words[i+1].text, "="):
		f.detail(`on a host line there are no spaces around "="`)
	case i > 0:
		f.detail("a value with spaces needs quotes")
		f.detail("the word is not shown, because it may be the rest of the value before it")
	default:
		f.detail("a line holds one host; give its address as ansible_host=")
	}
	return f.detail(stopsReading)
}

func (r *iniReader) notAssignment(line piece) *fault {
	f := newFault(RuleSyntax, r.at(line), r.group.Name, "a line under [%s:vars] is not key=value", clip(r.group.Name))
	if key := leadingName(line); strings.HasPrefix(line.text[len(key.text):], ": ") {
		f.Span = r.at(key)
		f.detail(`INI sets a variable with "=", not ":"`).edit(r.file.Span(key.end, key.end+2), "=", false)
	}
	return f.detail(stopsReading)
}

// checkVarName reports a host line under :vars. Ansible reads everything before its first equals sign as a variable's
// name.
func (r *iniReader) checkVarName(key piece) {
	if words := strings.Fields(key.text); len(words) == 2 && addressNouns[words[1]] != "" && words[0] != "export" {
		r.report(diag.Certain, newFault(RuleMisplacedKey, r.at(key.sub(0, len(words[0]))), words[0],
			"host %s is under [%s:vars], so it is read as part of a variable's name", quote(words[0]),
			clip(r.group.Name)).
			detail("hosts belong under [%s]", clip(r.group.Name)))
	}
}

func (r *iniReader) notChild(line, name piece) *fault {
	shown, rest := label(name.text), strings.TrimSpace(line.text[len(name.text):])
	f := newFault(RuleSyntax, r.at(name), shown,
		"child %s of group %s is followed by more than a comment", quote(shown), quote(r.group.Name))
	switch {
	case strings.Contains(shown, "["):
		f.Message = "a child of group " + quote(r.group.Name) + " has a range, which only hosts may have"
	case strings.HasPrefix(rest, ";"):
		at := line.start + strings.LastIndex(line.text, rest)
		f.detail(`only "#" starts a comment after a child`).edit(r.file.Span(at, at+1), "#", true)
	case strings.Contains(rest, "="):
		f.detail("a line under :children holds only a group name; variables belong under [%s:vars]", clip(shown))
	default:
		f.detail("a line under :children holds only one group name")
	}
	return f.detail(stopsReading)
}

func unhashable(key string, at source.Span) *fault {
	return newFault(RuleSyntax, at, key, "the value of %s is read as a Python set that cannot be built", quote(key)).
		detail("to keep it as a template, put it in quotes; on a host line, use two kinds of quotes").
		detail(stopsReading)
}
