package yamlsrc

import (
	"strings"
	"testing"

	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

func TestParseEditedPlacesExpandedTextInTheFile(t *testing.T) {
	f := source.NewFile("a.yml", "list: [${A:-web}, '${B}', ${C}, db]")
	edited := strings.NewReplacer("{", "(", "}", ")").Replace(f.Text)
	root, err := ParseEdited(f, edited, strings.NewReplacer("$(A:-web)", "web", "$(B)", "1", "$(C)", "1").Replace)
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range []struct {
		value   any
		written string
	}{{"web", "web"}, {"1", "${B}"}, {int64(1), "${C}"}, {"db", "db"}} {
		item := root.Get("list").Items[i]
		if span := item.Span(); item.Value() != want.value || span.File != f || span.Text() != want.written {
			t.Errorf("item %d is %#v at %q, want %+v", i, item.Value(), span.Text(), want)
		}
	}
}
