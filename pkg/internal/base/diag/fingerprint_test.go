package diag

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

func TestFingerprintsSurviveMovesAndRewording(t *testing.T) {
	want := []string{"96af0deadfb28a78bf092bb9f29a45b0", "550738adb28b0f8a44bd74da75263c69"}
	for root, text := range map[string]string{"/a": "web web", "/b": "\n\n\nweb web"} {
		file, end := source.NewFile(root+"/hosts", text), len(text)
		got := Fingerprints(root, []Finding{
			{Rule: "r", Name: "web", Message: root, Span: file.Span(end-7, end-4)},
			{Rule: "r", Name: "web", Message: root, Span: file.Span(end-3, end)},
		})
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("under %s (-want +got):\n%s", root, diff)
		}
	}
}
