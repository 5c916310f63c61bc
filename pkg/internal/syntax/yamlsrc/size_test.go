package yamlsrc

import (
	"errors"
	"strings"
	"testing"

	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

func TestEstimateValues(t *testing.T) {
	for text, want := range map[string]int{
		"a: 1\nb:\n  - x\n  - y\n":                         7,
		"a: [1, 2, 3]\r\nb:":                               8,
		"my-host:\n  address: 2001:db8::1\n  url: a://b\n": 7,
		`a: {"b":1}`:                                       5,
		"a: |\n  " + strings.Repeat("plain words ", 100):   3,
	} {
		if got := estimateValues(text); got != want {
			t.Errorf("%q has %d values, want %d", text, got, want)
		}
	}
}

func TestAFileWithTooManyValuesIsRefusedUntilTheLimitIsRaised(t *testing.T) {
	defer func(yaml, json source.SizeLimit) { yamlValues, jsonValues = yaml, json }(yamlValues, jsonValues)
	yamlValues, jsonValues = source.LimitCount(60, "in YAML"), source.LimitCount(70, "in JSON")
	long := strings.Repeat("x", largeYAML/100)
	for text, want := range map[string]string{
		strings.Repeat("- "+long+"\n", 100):   "more than the limit of 60 in YAML",
		"[" + strings.Repeat("1,", 99) + "1]": "more than the limit of 70 in JSON",
	} {
		t.Setenv(source.FactorVariable, "")
		_, err := Parse(source.NewFile("big", text))
		if refusal, ok := errors.AsType[*Error](err); !ok || !refusal.Limit ||
			!strings.Contains(refusal.Message, want) {
			t.Errorf("got %v, want %s", err, want)
		}
		t.Setenv(source.FactorVariable, "2")
		if root, err := Parse(source.NewFile("big", text)); err != nil || len(root.Items) != 100 {
			t.Errorf("with the limit doubled: %v", err)
		}
	}
}

func TestOnlyKeysAtTheTopCountAsVariables(t *testing.T) {
	defer func(limit source.SizeLimit) { topKeys = limit }(topKeys)
	topKeys = source.LimitCount(2, "variables")
	for text, isRefused := range map[string]bool{"a: 1\nb: {c: 1, d: 1, e: 1}": false, "a: 1\nb: 1\nc: 1": true,
		`{"a": 1, "b": 1, "c": 1}`: true} {
		if _, err := Parse(source.NewFile("vars", text)); (err != nil) != isRefused {
			t.Errorf("%q gives %v", text, err)
		}
	}
}
