package invcheck_test

import (
	"context"
	"fmt"
	"log"

	"github.com/invcheck/invcheck/pkg/invcheck"
)

func ExampleLint() {
	options := invcheck.LintOptions{Paths: []string{"inventory"}}
	report, err := invcheck.Lint(context.Background(), "../../fixtures/api", options)
	if err != nil {
		log.Fatal(err)
	}
	for _, f := range report.Findings {
		if f.Severity >= invcheck.Warning {
			fmt.Printf("%s:%d: %s [%s]: write %s\n", f.Place.File, f.Place.Line, f.Severity, f.Rule, f.Suggestion)
		}
	}
	// Output:
	// inventory/staging/hosts.ini:5: error [undeclared-group]: write web
}

func ExampleLoadInventory() {
	inv, err := invcheck.LoadInventory(context.Background(), "../../fixtures/api", "inventory/prod")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(inv.Groups())
	// Output:
	// [all ungrouped web canary]
}

func ExampleInventory_Match() {
	inv, err := invcheck.LoadInventory(context.Background(), "../../fixtures/api", "inventory/prod")
	if err != nil {
		log.Fatal(err)
	}
	matches, err := inv.Match("web:cache:!canary")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("hosts:", matches.Hosts)
	fmt.Println("unmatched:", matches.Unmatched)
	// Output:
	// hosts: [web1 web2]
	// unmatched: [cache]
}
