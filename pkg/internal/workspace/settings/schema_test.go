package settings

import (
	"maps"
	"slices"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/syntax/yamlsrc"
)

// document returns settings as an editor sees them. Editors follow YAML 1.2, where `off` is a word.
func document(t *testing.T, text string) any {
	t.Helper()
	top, err := yamlsrc.Parse(source.NewFile("/"+FileName, text))
	if err != nil {
		t.Fatal(err)
	}
	return plain(top)
}

func plain(n *yamlsrc.Node) any {
	switch {
	case n.IsNull():
		return nil
	case n.IsList():
		return each(&reader{}, n, plain)
	case n.IsMap():
		entries := map[string]any{}
		for _, pair := range n.Pairs {
			entries[pair.Key.Text] = plain(pair.Value)
		}
		return entries
	}
	if number, ok := n.Value().(int64); ok {
		return number
	}
	if n.Text == "true" || n.Text == "false" {
		return n.Text == "true"
	}
	return n.Text
}

func TestSchemaAgreesWithReader(t *testing.T) {
	schema, err := jsonschema.NewCompiler().Compile("../../../../docs/invcheck.schema.json")
	if err != nil {
		t.Fatal(err)
	}
	full := mustLoad(t, versionOne(t)).File.Text
	for _, text := range []string{full, Starter, "version: 1\nrules:\nprofiles:\noptional_groups: [2024]",
		"version: 1\npaths: [hosts.ini]\nfail_on_unchecked: true",
		"version: 1\nprofile_releases: {k3s: v1.1.0}\nodd_sized_groups: [a, {name: b, unless: {c: true}}]",
		"version: 1\nexpected_groups: [{name: a, required: true, from: 2, unless: {b: null}}]"} {
		if err := schema.Validate(document(t, text)); err != nil {
			t.Errorf("%q: %v", text, err)
		}
		if text != full {
			mustLoad(t, project(t, text))
		}
	}
	for _, c := range mistakes {
		if err := schema.Validate(document(t, c.text)); (err != nil) != c.shape {
			t.Errorf("%q: the schema says %v", c.text, err)
		}
	}
	keys := append(slices.Collect(maps.Keys((&reader{}).settingsFields(&Settings{}, nil))), "version")
	slices.Sort(keys)
	check(t, "keys", slices.Sorted(maps.Keys(schema.Properties)), keys)
}
