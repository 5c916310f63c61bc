package rewrite

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/syntax/yamlsrc"
)

// AddressVar is the variable that tells Ansible where to reach a host.
const AddressVar = "ansible_host"

// SetAddress returns the edit that gives an ansible_host to the host whose name is at a place in an inventory.
func SetAddress(name source.Span, address string) (diag.Edit, error) {
	file := name.File
	insert := func(offset int, text string) (diag.Edit, error) {
		return diag.Edit{Span: file.Span(offset, offset), Text: text}, nil
	}
	unsupported := errors.New("it cannot be added to this kind of entry")
	root, err := yamlsrc.ParseOnce(file)
	switch {
	case isTOML(name), err == nil && root.IsJSON():
		return diag.Edit{}, unsupported
	case err != nil || !root.IsMap():
		rest := lineAfter(name) // It may start with a port.
		return insert(name.End+strings.IndexAny(rest+" ", " \t"), " "+AddressVar+"="+address)
	}
	var host yamlsrc.Pair
	var hosts *yamlsrc.Node
	yamlsrc.Visit(file, func(n *yamlsrc.Node) {
		if i := slices.IndexFunc(n.Pairs, func(p yamlsrc.Pair) bool { return holds(p.Key.Span(), name) }); i >= 0 {
			host, hosts = n.Pairs[i], n
		}
	})
	if hosts == nil {
		return diag.Edit{}, unsupported
	}
	if CheckWritable(address) != nil {
		address = strconv.Quote(address)
	}
	entry, key := AddressVar+": "+address, host.Key.Span()
	afterKey := strings.TrimLeft(file.Text[key.End:], `"' `)
	colonEnd := len(file.Text) - len(afterKey) + 1
	value := strings.TrimLeft(lineAfter(file.Span(colonEnd, colonEnd)), " \t")
	line := file.Line(key.From().Line)
	indent := line.Text()[:len(line.Text())-len(strings.TrimLeft(line.Text(), " "))] + "  "
	switch {
	case !strings.HasPrefix(afterKey, ":"):
	case strings.HasPrefix(value, "{"):
		if len(host.Value.Pairs) > 0 {
			entry += ", "
		}
		return insert(colonEnd+strings.IndexByte(file.Text[colonEnd:], '{')+1, entry)
	case hosts.Style() == yamlsrc.Flow && strings.IndexAny(value+",", ",}") == 0:
		return insert(colonEnd, " {"+entry+"}")
	case hosts.Style() != yamlsrc.Flow && (value == "" || value[0] == '#'):
		if host.Value.IsMap() {
			first := file.Line(host.Value.Span().From().Line).Text()
			indent = first[:len(first)-len(strings.TrimLeft(first, " "))]
		}
		newline := "\n"
		if strings.Contains(file.Text, "\r\n") {
			newline = "\r\n"
		}
		return insert(line.End, newline+indent+entry)
	}
	return diag.Edit{}, unsupported
}
