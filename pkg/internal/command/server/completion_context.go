package server

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/syntax/jinja"
)

// This file finds what may be typed at the cursor. It reads lines, not a syntax tree, because a file seldom parses
// while a name is being typed.

var completionTriggers = []string{"'", `"`, "[", ".", ":", ",", "!", "&", " "}

// slot is a place that takes a name.
type slot struct {
	groups, hosts bool
	// name is what a completion replaces, and typed is the part of it before the cursor.
	name  source.Span
	typed string
	// isAttribute is set after `groups.`, where only an identifier is allowed.
	isAttribute bool
	// quote goes around the name, if the slot needs one and has none yet.
	quote string
	// isStatic is set in an inventory, which cannot name what a run makes.
	isStatic bool
}

const (
	nameCharacter = `[\pL\pN_.-]`
	openQuote     = `(?:\\?"|'{1,2})`
	// listSoFar is a list in brackets, up to the quote that opens an item.
	listSoFar = `\[(?:\s*['"][^'"]*['"]\s*,)*\s*` + openQuote
)

// Those that end in $ look at the text before the name, and those that start with ^ at the text after it.
var (
	nameBefore = memo.Regexp(nameCharacter + `*$`)
	nameAfter  = memo.Regexp(`^` + nameCharacter + `*`)

	lookupBefore   = memo.Regexp(`(?:^|[^\w.])(groups|hostvars)\s*(?:\[|\.get\()\s*(` + openQuote + `)?$`)
	groupTestAfter = memo.Regexp(`^(?:\\?"|'{1,2})?\s+(?:not\s+)?in\s+` +
		`(?:hostvars\[.*\]\.)?(?:group_names|groups\s*(?:$|[^\s\[.]))`)
	hostTestAfter   = memo.Regexp(`^(?:\\?"|'{1,2})?\s+(?:not\s+)?in\s+(?:groups\s*[\[.]|hostvars|ansible_play_)`)
	groupListBefore = memo.Regexp(`\bgroup_names\s*\|\s*(?:intersect|difference)\(\s*` + listSoFar + `$`)
	hostTestBefore  = memo.Regexp(`\binventory_hostname\s*(?:[=!]=\s*` + openQuote +
		`|(?:not\s+)?in\s*` + listSoFar + `)$`)
	hostnamesBefore  = memo.Regexp(`\binventory_hostnames['"]\s*,\s*['"](?:[^'"]*[:,!&])?$`)
	quoteBefore      = memo.Regexp(openQuote + `$`)
	operandBefore    = memo.Regexp(`(?:^"?|\b(?:if|elif|and|or|not)\s|(?:^"?|\s)\()\s*` + openQuote + `$`)
	nothingAfter     = memo.Regexp(`^['"\s)]*(?:$|-?%}|}})`)
	madeGroupsBefore = memo.Regexp(`\b(?:add_host:.*\b(?:groups?|groupname)|group_by:.*\bparents)=['"]?(?:\S*,)?$`)
	termBefore       = memo.Regexp(`(?:^|[\s'":,!&]|^\[)$`)

	// yamlLine captures a line's indentation with its dashes, its key, and what follows the key.
	yamlLine    = memo.Regexp(`^(\s*(?:-(?:\s+|$))*)(?:([\w.-]+)\s*:(?:\s+|$))?(.*)$`)
	iniHeader   = memo.Regexp(`^\s*\[[^\]\s]+\]`)
	tomlChild   = memo.Regexp(`^\s*children\s*=\s*` + listSoFar + `$`)
	yamlComment = memo.Regexp(`(?:^|\s)#`)
)

var conditionKeys = []string{"when", "that", "until", "failed_when", "changed_when", "var"}

// slotAt returns the slot at an offset, if there is one.
func slotAt(file *source.File, offset int) (slot, bool) {
	number := file.Position(offset).Line
	line := file.Line(number)
	before := file.Text[line.Start:min(offset, line.End)]
	typed := nameBefore().FindString(before)
	rest := nameAfter().FindString(file.Text[offset:max(offset, line.End)])
	s := slot{typed: typed, name: file.Span(offset-len(typed), offset+len(rest))}
	c := cursor{file: file, line: number, before: strings.TrimPrefix(before[:len(before)-len(typed)], source.BOM),
		after: file.Text[s.name.End:max(s.name.End, line.End)]}
	found := s.inJinja(c) || s.inYAML(c) || s.inINI(c)
	return s, found
}

// cursor is the line around the name that is being typed.
type cursor struct {
	file          *source.File
	line          int
	before, after string
}

func (c cursor) isInJinja() bool {
	above := c.file.Text[:c.file.Line(c.line).Start] + c.before
	return max(strings.LastIndex(above, "{{"), strings.LastIndex(above, "{%")) >
		max(strings.LastIndex(above, "}}"), strings.LastIndex(above, "%}"))
}

func (s *slot) inJinja(c cursor) bool {
	lookup := lookupBefore().FindStringSubmatch(c.before)
	isQuoted := quoteBefore().MatchString(c.before)
	switch {
	case lookup != nil && (lookup[2] != "" || s.name.Text() == ""):
		if s.groups, s.hosts = lookup[1] == "groups", lookup[1] == "hostvars"; lookup[2] == "" {
			s.quote = c.innerQuote()
		}
	case strings.HasPrefix(s.typed, "groups.") && strings.Count(s.typed, ".") == 1 &&
		(c.isInJinja() || c.isCondition()):
		s.typed, s.name.Start = s.typed[len("groups."):], s.name.Start+len("groups.")
		attribute, _, _ := strings.Cut(s.name.Text(), ".")
		s.groups, s.isAttribute, s.name.End = true, true, s.name.Start+len(attribute)
	case isQuoted && groupTestAfter().MatchString(c.after), groupListBefore().MatchString(c.before):
		s.groups = true
	case isQuoted && hostTestAfter().MatchString(c.after), hostTestBefore().MatchString(c.before):
		s.hosts = true
	case hostnamesBefore().MatchString(c.before):
		s.groups, s.hosts = true, true
	case isQuoted && nothingAfter().MatchString(c.after): // People type the name first, and `in group_names` after it.
		s.groups = (c.isInJinja() || c.isCondition()) && operandBefore().MatchString(c.value())
	}
	return s.groups || s.hosts
}

// innerQuote returns the quote that does not end the YAML string around the cursor.
func (c cursor) innerQuote() string {
	if strings.HasPrefix(c.value(), "'") {
		return `"`
	}
	return "'"
}

func (c cursor) value() string { return yamlLine().FindStringSubmatch(c.before)[3] }

func (c cursor) isCondition() bool {
	keys := c.keys()
	return len(keys) > 0 && slices.Contains(conditionKeys, keys[0])
}

// keys returns the YAML keys around the cursor, innermost first.
func (c cursor) keys() (keys []string) {
	depth := len(c.before) + 1
	for n, text := c.line, c.before; depth > 0; text = strings.TrimPrefix(c.file.Line(n).Text(), source.BOM) {
		parts := yamlLine().FindStringSubmatch(text)
		lead, key := parts[1], parts[2]
		isBlank := strings.TrimSpace(text) == "" || strings.HasPrefix(parts[3], "#") && key == ""
		if n == c.line || !isBlank && len(lead) < depth {
			if depth = len(lead); key != "" {
				keys = append(keys, jinja.ShortName(key))
			}
			if dash := strings.Index(lead, "-"); dash >= 0 {
				depth = dash + 1 // A list may have the same indentation as its key.
			}
		}
		if n--; n == 0 {
			break
		}
	}
	return keys
}

func (s *slot) inYAML(c cursor) bool {
	parts := yamlLine().FindStringSubmatch(c.before)
	if c.isInJinja() || yamlComment().MatchString(c.before) || strings.HasSuffix(c.before, ":") && parts[3] == "" {
		return false
	}
	keys := append(c.keys(), "", "")
	isList := startsAsList(c.file)
	switch key, parent := keys[0], keys[1]; {
	case madeGroupsBefore().MatchString(c.before):
		s.groups = true
	case !termBefore().MatchString(parts[3]):
	case key == "hosts" && parent == "" && isList, key == "with_inventory_hostnames":
		s.groups, s.hosts = true, true
	case key == "delegate_to":
		s.hosts = true
	case parent == "add_host" && slices.Contains(playbook.GroupArgs, key), parent == "group_by" && key == "parents":
		s.groups = true
	case (key == "children" || key == "hosts") && parent != "" && !isList && parts[2]+parts[3] == "" &&
		!slices.Contains(keys, "vars"):
		s.groups, s.hosts, s.isStatic = key == "children", key == "hosts", true
	}
	return s.groups || s.hosts
}

// startsAsList is true for a playbook or tasks, and false for an inventory or variables.
func startsAsList(file *source.File) bool {
	for line := range strings.Lines(strings.TrimPrefix(file.Text, source.BOM)) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' && !strings.HasPrefix(line, "---") {
			return line[0] == '-'
		}
	}
	return false
}

func (s *slot) inINI(c cursor) bool {
	switch before := strings.TrimSpace(c.before); {
	case isYAML(c.file.Path) || slices.Contains(ansibleFiles, filepath.Base(c.file.Path)):
	case before == "[" || tomlChild().MatchString(c.before):
		s.groups = true
	case before == "":
		header := c.lineAbove(iniHeader())
		s.groups = strings.HasSuffix(header, ":children]")
		s.hosts = header != "" && !strings.Contains(header, ":") && filepath.Ext(c.file.Path) != ".toml"
	}
	s.isStatic = true
	return s.groups || s.hosts
}

// lineAbove returns what a regular expression finds in the nearest line above that it matches, or "".
func (c cursor) lineAbove(wanted *regexp.Regexp) string {
	for n := c.line - 1; n > 0; n-- {
		if found := wanted.FindString(strings.TrimPrefix(c.file.Line(n).Text(), source.BOM)); found != "" {
			return found
		}
	}
	return ""
}
