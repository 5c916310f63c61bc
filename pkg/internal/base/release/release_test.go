package release

import "testing"

func TestParse(t *testing.T) {
	for text, want := range map[string]Release{
		"2.16": V216, "2.17.6": V217, "2.18": V218, "2.19": V219, "2.20": V220, "2.21": V221, "2.22": V222,
	} {
		if got, err := Parse(text); got != want || err != nil {
			t.Errorf("%q gives %v, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "2", "2.2", "2.15", "3.10", "10.7.0", "2.17x"} {
		if got, err := Parse(text); err == nil {
			t.Errorf("%q gives %v", text, got)
		}
	}
}

func TestFindPin(t *testing.T) {
	for text, want := range map[string]string{
		"ansible==10.7.0\n":                                   "2.17 ansible==10.7.0",
		"\ufeffAnsible_Core == 2.18.0 # why\r\n":              "2.18 Ansible_Core == 2.18.0",
		"ansible==8.5.0 \\\n  --hash=sha256:00":               "2.16 ansible==8.5.0",
		"ansible==2.9.27":                                     "2.16 ansible==2.9.27",
		"ansible-base==2.10.11":                               "2.16 ansible-base==2.10.11",
		"ansible-core==2.21.2":                                "2.21 ansible-core==2.21.2",
		"ansible==15.0.0":                                     "2.22 ansible==15.0.0",
		"ansible-core==2.25.0":                                "2.25 ansible-core==2.25.0",
		"ansible-core>=2.15,<2.18,!=2.9.10":                   "2.17 ansible-core>=2.15,<2.18,!=2.9.10",
		"ansible-core<2.18.3":                                 "2.18 ansible-core<2.18.3",
		"ansible-core[x]~=2.17.0":                             "2.17 ansible-core[x]~=2.17.0",
		"ansible-core==2.19.*":                                "2.19 ansible-core==2.19.*",
		"ansible~=9.13":                                       "2.16 ansible~=9.13",
		`deps = ["ansible>=11.0,<12", "ansible-core<3"]`:      "2.18 ansible>=11.0,<12",
		`"ansible (>=10,<11.0.0)"`:                            "2.17 ansible (>=10,<11.0.0",
		`ansible = "^10.1"`:                                   `2.17 ansible = "^10.1`,
		`ansible-core = {version = "2.17.1"}`:                 `2.17 ansible-core = {version = "2.17.1`,
		"ansible==9.1; python<'3.11'\nansible==11.1; python3": "2.18 ansible==11.1",
		"ansible":                    "",
		"ansible>=2.10":              "",
		"ansible-core~=2.16":         "",
		`ansible-core = "^2.18.6"`:   "",
		"ansible-core==2.*":          "",
		"ansible-lint==6.0.0":        "",
		"pytest-ansible==4.1":        "",
		"#ansible==9\n# 'ansible<9'": "",
	} {
		var got string
		if pin, ok := FindPin(text); ok {
			got = pin.Release.String() + " " + text[pin.Start:pin.End]
		}
		if got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

func TestLaterReleaseBehavesLikeTheNewest(t *testing.T) {
	r, err := Parse("2.25.1")
	if err != nil || r.String() != "2.25" || r.Known() != Newest || !r.GeneratorReadsExtraVars() || r.ConvertsText() {
		t.Errorf("got %v, known as %v: %v", r, r.Known(), err)
	}
}

func TestFindLocked(t *testing.T) {
	const lint = "name = \"ansible-lint\"\nversion = \"6.0\"\n[package.dependencies]\nansible-core = \">=2.14,<2.20\"\n"
	for text, want := range map[string]string{
		lint + "name = \"ansible-core\"\nversion = \"2.17.6\"":                                              "2.17",
		"name = \"ansible\"\r\nversion = \"11.1.0\"\r\n" + lint:                                             "2.18",
		`{"ansible-core": {"hashes": ["a"], "markers": "python_version >= '3.10'", "version": "==2.17.6"}}`: "2.17",
		`{"ansible-core": {"git": "u"}, "six": {"version": "==2.17"}}`:                                      "",
		lint: "",
	} {
		var got string
		if pin, ok := FindLocked(text); ok {
			got = pin.Release.String()
		}
		if got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

func FuzzFindPin(f *testing.F) {
	f.Add("ansible-core>=2.15,<2.18 # x\nansible = \"^10.1\"\nname = \"ansible\"\nversion = \"9.0\"")
	f.Fuzz(func(t *testing.T, text string) {
		if pin, ok := FindPin(text); ok && (pin.Release > Oldest || pin.Start >= pin.End || pin.End > len(text)) {
			t.Errorf("%q gives %+v", text, pin)
		}
	})
}
