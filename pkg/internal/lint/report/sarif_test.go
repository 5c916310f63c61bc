package report

import (
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
)

// officialSchema compiles the SARIF 2.1.0 schema of OASIS. The go-sarif module holds it in an unexported raw string.
// Its own Validate does not help, since that checks its structs, which drop unknown keys and add missing ones.
func officialSchema(t *testing.T) *jsonschema.Schema {
	t.Helper()
	dir, err := exec.Command("go", "list", "-f", "{{.Dir}}", reflect.TypeFor[sarif.Report]().PkgPath()).Output()
	if err != nil {
		t.Fatal(err)
	}
	code, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(dir)), "schema.go"))
	if err != nil {
		t.Fatal(err)
	}
	_, text, _ := strings.Cut(string(code), "`")
	text, _, _ = strings.Cut(text, "`")
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	if err := compiler.AddResource(sarifSchema, decodeJSON(t, text)); err != nil {
		t.Fatal(err)
	}
	return compiler.MustCompile(sarifSchema)
}

func decodeJSON(t *testing.T, text string) any {
	t.Helper()
	decoded, err := jsonschema.UnmarshalJSON(strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return decoded
}

func TestSARIFSchema(t *testing.T) {
	schema := officialSchema(t)
	for _, result := range []*diag.Result{{}, sample(), awkward("a\x1b{0}")} {
		if err := schema.Validate(decodeJSON(t, render(t, SARIF, result))); err != nil {
			t.Error(err)
		}
	}
	misspelt := strings.Replace(render(t, SARIF, sample()), `"ruleId"`, `"rule_id"`, 1)
	if schema.Validate(decodeJSON(t, misspelt)) == nil {
		t.Error("the schema accepts an unknown key")
	}
}
