package inventory

import (
	"errors"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/syntax/pyre"
)

// The sections of a group. They are suffixes in INI, and keys in YAML and TOML.
const (
	hostsKey    = "hosts"
	childrenKey = "children"
	varsKey     = "vars"
)

var groupKeys = []string{hostsKey, childrenKey, varsKey}

type iniReader struct {
	*loader
	file *source.File
	// group and section say where the next line belongs. Without a section, lines are skipped.
	group   *Group
	section string
	// continued is set when the next line was meant as the rest of a faulty one.
	continued    bool
	pendingGroup pendingGroups
	words        []piece
}

func (l *loader) readINI(f *source.File) {
	r := iniReader{loader: l, file: f, group: l.groupByName[Ungrouped], section: hostsKey}
	l.isINI[f] = true
	breaks := strings.Count(f.Text, "\n")
	if !iniFits(f.Text, breaks) {
		l.refuse(sourceFault(f.Path, "has more than %v", iniLines))
		l.openForOversized(f.Path)
		return
	}
	l.reserve(min(breaks, len(f.Text)/8, iniLines.Max()))
	for line := range lines(f.Text, r.checkBOM()) {
		switch {
		case isComment(line):
			r.comment(line)
		case line.text[0] == '[' && r.header(line):
		case r.continued:
			r.continued = strings.HasSuffix(line.text, `\`)
		case r.section == hostsKey:
			r.hostLine(line)
		case r.section == childrenKey:
			r.childLine(line)
		case r.section == varsKey:
			r.varLine(line)
		}
		if l.stopped {
			return
		}
	}
	l.resolvePending(r.pendingGroup)
}

func (r *iniReader) at(p piece) source.Span { return r.file.Span(p.start, p.end) }

// checkBOM reports a byte order mark, and returns the offset at which reading starts.
func (r *iniReader) checkBOM() int {
	if !strings.HasPrefix(r.file.Text, source.BOM) {
		return 0
	}
	at := r.file.Span(0, len(source.BOM))
	r.report(diag.Certain, newFault(RuleSyntax, at, "",
		"the file starts with a byte order mark (BOM), which Ansible reads as part of the first line").
		detail("it breaks a header, or becomes part of a host's name; save the file as UTF-8 without a BOM").
		edit(at, "", true))
	if r.recovering {
		return len(source.BOM)
	}
	return 0
}

// comment notes a header or a child that is commented out.
func (r *iniReader) comment(line piece) {
	rest := line.sub(len(line.text)-len(strings.TrimLeft(line.text, "#;")), len(line.text)).trim()
	if name, _, ok := parseHeader(rest); ok {
		r.Commented = append(r.Commented, Mention{Name: name.text, Span: r.at(name), Kind: Header})
	} else if r.section == childrenKey && isPlainName(rest.text) {
		r.Commented = append(r.Commented, Mention{Name: rest.text, Span: r.at(rest), Kind: Child, Parent: r.group.Name})
	}
}

// isPlainName reports whether text looks like a name and nothing else.
func isPlainName(text string) bool {
	return text != "" && text[0] != '-' && !strings.ContainsFunc(text, func(r rune) bool {
		return !isWordChar(r) && r != '-' && r != '.'
	})
}

// leadingName returns the start of p that may be a group's name.
func leadingName(p piece) piece {
	if end := strings.IndexFunc(p.text,
		func(r rune) bool { return r == ':' || r == ']' || pyre.IsSpace(r) }); end >= 0 {
		return p.sub(0, end)
	}
	return p
}

func isBlankOrComment(text string) bool {
	text = strings.TrimLeftFunc(text, pyre.IsSpace)
	return text == "" || text[0] == '#'
}

// parseHeader reads [name] or [name:suffix].
func parseHeader(line piece) (name, suffix piece, ok bool) {
	end := strings.IndexByte(line.text, ']')
	if end < 0 || line.text[0] != '[' || !isBlankOrComment(line.text[end+1:]) {
		return name, suffix, false
	}
	name = leadingName(line.sub(1, end))
	after := 1 + len(name.text)
	if after == end {
		return name, suffix, name.text != ""
	}
	suffix = line.sub(after+1, end)
	isWord := suffix.text != "" && !strings.ContainsFunc(suffix.text, func(r rune) bool { return !isWordChar(r) })
	return name, suffix, name.text != "" && line.text[after] == ':' && isWord
}

// header starts a section. It returns false for a line that is not a header, such as [a:c].example.com.
func (r *iniReader) header(line piece) bool {
	name, suffix, ok := parseHeader(line)
	switch {
	case ok:
		r.open(name, r.sectionOf(name, suffix))
	case strings.HasSuffix(line.text, "]") || r.recovering && isBrokenHeader(line.text):
		r.brokenHeader(line)
	default:
		return false
	}
	return true
}

func (r *iniReader) open(name piece, section string) {
	if r.section = section; r.stopped {
		return
	}
	if r.isBlanked(name.text) {
		r.addFamily(name.text)
		r.section = ""
		return
	}
	m := Mention{Name: name.text, Span: r.at(name), Kind: Header}
	groupName := r.groupName(name.text)
	if section != varsKey {
		r.group = r.addGroup(m)
		r.attachPending(r.pendingGroup.take(groupName), r.group)
		return
	}
	m.Kind = VarsHeader
	switch {
	case r.groupByName[groupName] != nil:
		r.group = r.addGroup(m)
	case r.recovering: // The group may never be declared, and then must not be made.
		r.group = &r.pendingGroup.add(groupName, m).placeholder
	default:
		r.group = r.addGroup(Mention{Name: groupName})
		r.pendingGroup.add(groupName, m)
	}
}

func (r *iniReader) hostLine(line piece) {
	if r.isBlanked(line.text) {
		if line = r.knownHost(line); line.text == "" {
			return
		}
	}
	words, err := appendWords(r.words[:0], line)
	r.words = words
	name := words[0]
	if err != nil {
		r.refuse(newFault(RuleSyntax, r.at(words[len(words)-1]), label(name.text), "%v", err).detail(stopsReading))
		r.continued = errors.Is(err, errLoneBackslash)
		if r.stopped || len(words) == 1 {
			return
		}
		words = words[:1]
	}
	if name.text == "---" || strings.HasSuffix(name.text, ":") || r.recovering && name.text == "-" {
		r.refuse(r.yamlLine(name))
		return
	}
	entry := r.parseHostEntry(name.text, r.at(name))
	if r.stopped {
		return
	}
	var vars varSource
	if len(words) > 1 && r.checkAssignments(name, words[1:]) {
		vars = &iniVars{r.file, int32(words[1].start), int32(line.end)}
	} else if r.stopped || len(words) > 1 && isVariableLine(words) {
		return
	}
	r.addHosts(r.group, entry, vars)
}

// isVariableLine reports whether a host line of several words starts with "key=" or "key =".
func isVariableLine(words []piece) bool {
	return strings.Contains(words[0].text, "=") || strings.HasPrefix(words[1].text, "=")
}

// checkAssignments reports whether Ansible accepts all the words after a host's name.
func (r *iniReader) checkAssignments(host piece, words []piece) bool {
	for i, word := range words {
		key, text, found := strings.Cut(word.text, "=")
		if !found {
			r.refuse(r.bareWord(host, words, i))
			return false
		}
		if strings.IndexByte(text, '{') >= 0 {
			if _, ok := parseValue(text); !ok {
				r.refuse(unhashable(key, r.at(keyOf(word, key))))
				return false
			}
		}
	}
	return true
}

// keyOf returns the part of an assignment before its equals sign.
func keyOf(word piece, key string) piece { return piece{key, word.start, word.start + len(key)} }

// iniVars holds the assignments of a host line. They are parsed on demand, since most checks never need them.
type iniVars struct {
	file       *source.File
	start, end int32
}

func (v *iniVars) appendTo(vars []Var) []Var {
	var room [8]piece
	words, _ := appendWords(room[:0], piece{v.file.Text[v.start:v.end], int(v.start), int(v.end)})
	for _, word := range words {
		key, text, _ := strings.Cut(word.text, "=")
		typed, _ := parseValue(text)
		vars = append(vars, Var{Name: key, Value: typed, Key: v.file.Span(word.start, word.start+len(key))})
	}
	return vars
}

func (r *iniReader) varLine(line piece) {
	equals := strings.IndexByte(line.text, '=')
	if r.isBlanked(line.text) {
		return
	}
	if equals < 0 {
		r.refuse(r.notAssignment(line))
		return
	}
	key := line.sub(0, equals).trim()
	typed, ok := parseValue(line.sub(equals+1, len(line.text)).trim().text)
	if !ok {
		r.refuse(unhashable(key.text, r.at(key)))
		return
	}
	r.checkVarName(key)
	r.setGroupVars(r.group, Var{Name: key.text, Value: typed, Key: r.at(key)})
}

func (r *iniReader) childLine(line piece) {
	name := leadingName(line)
	if r.isBlanked(name.text) {
		return
	}
	if name.text == "" || !isBlankOrComment(line.text[len(name.text):]) {
		if hash := strings.LastIndexByte(name.text, '#'); hash > 0 {
			name = name.sub(0, hash)
		} else if r.refuse(r.notChild(line, name)); r.stopped || !isPlainName(name.text) {
			return
		}
	}
	m := Mention{Name: name.text, Span: r.at(name), Kind: Child, Parent: r.group.Name}
	if r.groupByName[name.text] == nil { // Ansible does not rewrite the name of a child.
		r.pendingGroup.add(name.text, m)
		return
	}
	r.addChild(r.group, r.addGroup(m), m.Span)
}
