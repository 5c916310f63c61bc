package cli

import (
	"bytes"
	"encoding/json"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/invcheck/invcheck/pkg/internal/base/testtree"
)

func output(args ...string) []byte {
	var stdout, stderr bytes.Buffer
	Run(args, strings.NewReader(""), &stdout, &stderr)
	return stdout.Bytes()
}

func decoded[T any](t *testing.T, args ...string) (result T) {
	t.Helper()
	if err := json.Unmarshal(output(append(args, "--format", "json", "-i", "inventory/env0")...), &result); err != nil {
		t.Fatalf("%s: %v", args[0], err)
	}
	return result
}

// TestCommandsAgreeOnEveryName compares what lint, graph and plan say about the plays that get no host. The server's
// tests compare the server with lint.
func TestCommandsAgreeOnEveryName(t *testing.T) {
	type finding struct{ Rule, Name, Suggestion string }
	type group struct{ Name, Status string }
	type play struct {
		Pattern string
		Reason  *struct{ Kind string }
	}
	statusesOf := map[string][]string{
		"mismatch": {"misspelt"},
		"optional": {"empty", "made", "optional", "unread"},
		"missing":  {"elsewhere", "nowhere"},
	}
	seen := map[string]bool{}
	for seed := range uint64(40) {
		p := testtree.RandomProject(rand.New(rand.NewPCG(seed, 3)))
		t.Chdir(testtree.Write(t, p.Archive()))
		findings := decoded[struct{ Findings []finding }](t, "lint", "-p", "p0.yml").Findings
		graph := decoded[struct{ Groups, Missing []group }](t, "graph", "-p", "p0.yml")
		for _, play := range decoded[struct{ Plays []play }](t, "plan", "p0.yml").Plays {
			if play.Reason == nil {
				continue
			}
			kind := play.Reason.Kind
			seen[kind] = true
			lints := func(rule string) bool {
				return slices.ContainsFunc(findings, func(f finding) bool {
					return f.Rule == rule && (f.Name == play.Pattern || f.Suggestion == play.Pattern)
				})
			}
			inGraph := slices.ContainsFunc(slices.Concat(graph.Groups, graph.Missing), func(g group) bool {
				return g.Name == play.Pattern && slices.Contains(statusesOf[kind], g.Status)
			})
			inLint := map[string]bool{
				"mismatch": lints("group-mismatch"),
				"optional": !lints("unmatched-pattern"),
				"missing":  lints("unmatched-pattern") || lints("undefined-group") || lints("empty-group"),
			}[kind]
			if !inGraph || !inLint {
				t.Fatalf("seed %d: plan calls %s %s; lint gives %v, and graph %v\n%s",
					seed, play.Pattern, kind, findings, graph, p.Archive())
			}
		}
	}
	if len(seen) < len(statusesOf) {
		t.Errorf("only these kinds came up: %v", seen)
	}
}

func TestTheLastLineSaysWhatWasNotChecked(t *testing.T) {
	const unpaired, open = "no play checked", "not checked"
	for seed := range uint64(30) {
		r := rand.New(rand.NewPCG(seed, 4))
		p := testtree.RandomProject(r)
		p["all.yml"] = "- hosts: all\n"
		want := []string{"", unpaired, open}[seed%3]
		switch want {
		case unpaired:
			maps.DeleteFunc(p, func(path, _ string) bool { return strings.HasSuffix(path, ".yml") })
		case open:
			maps.DeleteFunc(p, func(path, _ string) bool { return strings.HasPrefix(path, "inventory/") })
			p["ansible.cfg"] = "[defaults]\ninventory = inventory/env0\n"
			p["inventory/env0/cloud.aws_ec2.yml"] = "plugin: amazon.aws.aws_ec2\n" +
				"keyed_groups: [{key: tags.Role, separator: ''}]\n"
		}
		t.Chdir(testtree.Write(t, p.Archive()))
		lines := strings.Split(strings.TrimSpace(string(output("lint"))), "\n")
		last := lines[len(lines)-1]
		if strings.Contains(last, unpaired) != (want == unpaired) || strings.Contains(last, open) != (want == open) ||
			want != "" && strings.Contains(last, "no problems") {
			t.Errorf("seed %d: got %q, want it to say %q", seed, last, want)
		}
	}
}
