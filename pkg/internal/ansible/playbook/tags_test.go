package playbook

import (
	"strings"
	"testing"

	"github.com/invcheck/invcheck/pkg/internal/syntax/jinja"
)

func TestTagSelection(t *testing.T) {
	for _, tc := range []struct {
		only, skip, tags string
		want             jinja.Truth
	}{
		{"a,b", "", "b", jinja.True},
		{"a", "", "", jinja.False},
		{"a", "", "always", jinja.True},
		{"a", "always", "always a", jinja.False},
		{"", "a", "never", jinja.False},
		{"a", "", "never a", jinja.True},
		{"tagged", "", "never a", jinja.False},
		{"untagged", "", "", jinja.True},
		{"", "untagged", "", jinja.False},
		{"", "tagged", "always", jinja.False},
		{"", "all", "always", jinja.True},
		{"", "all always", "always", jinja.False},
		{"a", "", "{{x}}", jinja.Maybe},
		{"a", "", "a {{x}}", jinja.True},
		{"a", "b", "a {{x}}", jinja.Maybe},
	} {
		selection := SelectTags(strings.Fields(tc.only), strings.Fields(tc.skip))
		if got := selection.Runs(strings.Fields(tc.tags)); got != tc.want {
			t.Errorf("--tags %q --skip-tags %q on %q: got %v, want %v", tc.only, tc.skip, tc.tags, got, tc.want)
		}
	}
}
