package yamlsrc

import (
	"errors"
	"fmt"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/base/testtree"
)

// describe lists all that a caller can learn about a parsed file.
func describe(n *Node, err error) []string {
	if fault, ok := errors.AsType[*Error](err); ok {
		return []string{fault.Span.Label("/"), fault.Message}
	}
	lines := []string{fmt.Sprint(n.Span().Label("/"), show(n.Value()), n.Style(), n.IsJSON(), n.IsUnsafe())}
	for _, d := range n.Duplicates() {
		lines = append(lines, "duplicate at "+d.Later.Key.Span().Label("/"))
	}
	for _, item := range n.Elements() {
		lines = append(lines, describe(item, nil)...)
	}
	for _, pair := range n.Entries() {
		lines = append(append(lines, describe(pair.Key, nil)...), describe(pair.Value, nil)...)
	}
	return lines
}

func TestFileWithTheSameTextGetsItsOwnPositions(t *testing.T) {
	for name, text := range map[string]string{
		"nested":     "# comment\na: [1, 'two', {b: !unsafe c}]\nd: |\n  text\ne: []\n",
		"JSON":       `{"a": [1, {"b": null}]}` + "\n",
		"aliases":    "a: &x {b: 1}\nc: *x\n",
		"duplicates": "a: 1\na: 2\n",
		"empty":      "# nothing\n",
		"broken":     "a: [1\n",
	} {
		t.Run(name, func(t *testing.T) {
			dir := testtree.Write(t, "-- first.yml --\n"+text+"-- second.yml --\n"+text)
			tree := source.NewTree(source.Disk{})
			first, _ := tree.Read(filepath.Join(dir, "first.yml"))
			second, err := tree.Read(filepath.Join(dir, "second.yml"))
			if err != nil || second.Original() != first {
				t.Fatalf("the second file is not known as a copy of the first (error: %v)", err)
			}
			if diff := cmp.Diff(describe(Parse(second)), describe(ParseOnce(second))); diff != "" {
				t.Errorf("(-parsed +copied)\n%s", diff)
			}
		})
	}
}
