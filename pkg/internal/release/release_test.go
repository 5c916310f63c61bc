package release

import "testing"

func TestParse(t *testing.T) {
	for text, want := range map[string]Release{"2.16": V216, "2.17.6": V217, "2.18": V218, "2.19": V219, "2.20": V220} {
		if got, err := Parse(text); got != want || err != nil {
			t.Errorf("%q gives %v, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "2", "2.2", "2.15", "2.21", "10.7.0", "2.17x"} {
		if got, err := Parse(text); err == nil {
			t.Errorf("%q gives %v", text, got)
		}
	}
}
