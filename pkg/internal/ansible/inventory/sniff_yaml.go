package inventory

import (
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/syntax/yamlsrc"
)

func startsLikeYAML(text string) bool {
	line := firstLine(text).text
	if line == "" || line[0] == '[' || line[0] == ';' {
		return false
	}
	key, _, isPair := strings.Cut(strings.ReplaceAll(line[:min(len(line), maxQuoted)], "\t", " ")+" ", ": ")
	hasMarker := line[0] == '{' || line[0] == '%' || strings.HasPrefix(line, "---") || strings.HasPrefix(line, "- ")
	return hasMarker || isPair && !strings.Contains(key, "=")
}

// yamlShape parses only a mapping that has hosts or children as a key below the top, or plugin at the top.
func yamlShape(f *source.File) Shape {
	if first, ok := leadingGroup(f.Text); ok && first == All { // The usual form, and the one that large files have.
		return Static
	}
	isPlugin := strings.HasPrefix(f.Text, "plugin:") || strings.Contains(f.Text, "\nplugin:")
	if !isPlugin && !mayBeYAMLInventory(f.Text) {
		return NotInventory
	}
	root, err := yamlsrc.Parse(f)
	switch {
	case err != nil && !isPlugin && startsWithGroup(f.Text):
		return Static
	case !root.IsMap():
		return NotInventory
	case isPlugin && root.Get(pluginKey).IsString():
		if name := root.Get(pluginKey).Text; strings.Count(name, ".") >= 2 || isKnownPlugin(pluginNamed(name)) {
			return Plugin
		}
		return UnknownPlugin
	}
	groups, others := 0, 0
	for _, pair := range root.Pairs {
		switch body := pair.Value; {
		case pair.Key.Text == All && (body.Get(hostsKey) != nil || body.Get(childrenKey) != nil):
			return Static
		case holdsMembers(body) &&
			(body.Get(childrenKey).IsMap() || !body.Get(hostsKey).IsList() || IsNamedLikeInventory(f.Path)):
			groups++
		case !isMemberless(body):
			others++
		}
	}
	if groups > 0 && (others == 0 || groups >= others && IsNamedLikeInventory(f.Path)) {
		return Static
	}
	return NotInventory
}

// isMemberless reports whether body has the shape of a group that holds nothing, or only vars.
func isMemberless(body *yamlsrc.Node) bool {
	if !body.IsMap() {
		return body.IsNull()
	}
	return len(body.Pairs) == 0 || len(body.Pairs) == 1 && body.Get(varsKey) != nil
}

// mayBeYAMLInventory rules out lists, files without a key for members, and files that start with a variable.
func mayBeYAMLInventory(text string) bool {
	memberKeys := []string{"hosts:", `hosts":`, "children:", `children":`}
	if !slices.ContainsFunc(memberKeys, func(key string) bool { return strings.Contains(text, key) }) {
		return false
	}
	line := firstLine(text)
	if strings.HasPrefix(line.text, "---") {
		line = firstLine(text[line.end:])
	}
	_, rest, _ := strings.Cut(line.text, ":")
	rest = strings.TrimSpace(rest)
	mayOpenGroup := rest == "" || strings.ContainsAny(rest[:1], "#&{~") || strings.HasPrefix(rest, "null")
	return line.text != "" && line.text[0] != '-' && mayOpenGroup
}

func startsWithGroup(text string) bool {
	_, ok := leadingGroup(text)
	return ok
}

// leadingGroup returns, without parsing, the first key of a text whose second key is hosts or children.
func leadingGroup(text string) (name string, ok bool) {
	var keys []string
	for line := range lines(text, bomLength(text)) {
		if line.text[0] == '#' || line.text == "---" {
			continue
		}
		if keys = append(keys, line.text); len(keys) == 2 {
			name, ok = strings.CutSuffix(keys[0], ":")
			return name, ok && (keys[1] == "hosts:" || keys[1] == "children:" || name == All && keys[1] == "vars:")
		}
	}
	return "", false
}
