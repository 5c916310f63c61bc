package project

import (
	"path/filepath"
	"testing"

	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/base/testtree"
	"github.com/invcheck/invcheck/pkg/internal/workspace/settings"
)

func TestFindUpstreamPin(t *testing.T) {
	upstream := settings.Upstream{
		Collection: "acme.kit", Repository: "kit", Newest: settings.Version{Major: 2, Minor: 31},
	}
	for entry, want := range map[string]string{
		`acme.kit`:                                    "v2.31",
		`{name: acme.kit, version: 2.30}`:             "v2.30",
		`{name: acme.kit, version: "==2.25.1"}`:       "v2.25",
		`{name: acme.kit, version: ">=2.20"}`:         "v2.31",
		`{name: acme.kit, version: ">=2.20, <2.27"}`:  "v2.26",
		`{name: acme.kit, version: "<2.27.1"}`:        "v2.27",
		`{name: acme.kit, version: "<=2.27.0"}`:       "v2.27",
		`{name: acme.kit, version: "<3.0.0,!=2.4.0"}`: "v2.31",
		`{name: acme.kit, version: 2.40.0}`:           "v2.40",

		`{name: "https://example.com/a/kit.git", type: git, version: v2.24.1}`: "v2.24",
		`{source: "git@example.com:a/kit", type: git, version: release-2.26}`:  "v2.26",
		`{name: "https://example.com/a/kit/", type: git, version: master}`:     "v2.31",
		`{name: "https://example.com/a/kit", type: git, version: 1e2f3a4}`:     "unknown",
		`"git+https://example.com/a/kit.git,v2.22.0"`:                          "v2.22",
		`"https://example.com/a/kit/archive/v2.23.0.tar.gz"`:                   "v2.23",
		`"vendor/acme-kit-2.21.0.tar.gz"`:                                      "v2.21",

		`{name: acme.kitchen, version: 2.1.0}`:      "none",
		`"https://example.com/a/kit-extras.git"`:    "none",
		`"https://example.com/kit/other.git,2.1.0"`: "none",
		`[`: "none",
	} {
		root := testtree.Write(t, "-- inventory/hosts --\n-- requirements.yml --\ncollections:\r\n  - "+entry+"\r\n")
		l := &Loader{Tree: source.NewTree(source.Disk{}), Root: root}
		got := "none"
		if pin := l.findUpstreamPin(upstream, filepath.Join(root, "inventory", "hosts")); pin != nil && pin.isKnown {
			got = pin.release.String()
		} else if pin != nil {
			got = "unknown"
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", entry, got, want)
		}
	}
}
