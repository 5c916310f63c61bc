package main

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"
)

func TestPythonVersion(t *testing.T) {
	for version, want := range map[string]string{
		"v1.2.3":                               "1.2.3",
		"1.2.3-rc.1":                           "1.2.3rc1",
		"v2.0.0-beta2":                         "2.0.0b2",
		"v1.2.3+dirty":                         "1.2.3.dev0+dirty",
		"0.0.0-SNAPSHOT-3a4fe4":                "0.0.0.dev0+snapshot.3a4fe4",
		"v1.2.4-0.20260102030405-3a4fe4a3a4fe": "1.2.4.dev0+0.20260102030405.3a4fe4a3a4fe",
		"(devel)":                              "0.0.0.dev0",
	} {
		if got := pythonVersion(version); got != want {
			t.Errorf("%s gives %s, want %s", version, got, want)
		}
	}
}

func TestWheelHoldsTheBinaryAsItsScript(t *testing.T) {
	name, content, err := wheel{platform{"windows", "arm64"}, "1.2.3", []byte("abc"), nil}.pack()
	if want := "invcheck-1.2.3-py3-none-win_arm64.whl"; name != want || err != nil {
		t.Fatalf("got %s and %v, want %s", name, err, want)
	}
	files, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		t.Fatal(err)
	}
	const script = "invcheck-1.2.3.data/scripts/invcheck.exe"
	if first := files.File[0]; first.Name != script || first.Mode() != 0o755 {
		t.Errorf("the first member is %s with the mode %v", first.Name, first.Mode())
	}
	record, _ := fs.ReadFile(files, "invcheck-1.2.3.dist-info/RECORD")
	want := script + ",sha256=ungWv48Bz-pBQUDeXa4iI7ADYaOWF3qctBD_YfIAFa0,3\n"
	if !strings.HasPrefix(string(record), want) {
		t.Errorf("RECORD is\n%s\nand should start with\n%s", record, want)
	}
}

func TestEveryPlatformOfAReleaseHasAWheel(t *testing.T) {
	settings, err := os.ReadFile("../../.goreleaser.yml")
	if err != nil {
		t.Fatal(err)
	}
	listed := func(key string) []string {
		return strings.Split(string(regexp.MustCompile(key + `: \[(.+)\]`).FindSubmatch(settings)[1]), ", ")
	}
	for _, system := range listed("goos") {
		for _, arch := range listed("goarch") {
			if _, _, err := (wheel{platform: platform{system, arch}}).pack(); err != nil {
				t.Error(err)
			}
		}
	}
	if _, _, err := (wheel{platform: platform{"plan9", "386"}}).pack(); err == nil {
		t.Error("a platform with no tag gets a wheel")
	}
}
