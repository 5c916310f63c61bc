package main

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"io/fs"
	"regexp"
	"strings"
	"time"
)

type platform struct{ os, arch string }

// platformTags are for the targets of .goreleaser.yml. A static binary suits both of Linux's C libraries,
// and macOS 12 is the oldest on which Go runs.
var platformTags = map[platform][]string{
	{"linux", "amd64"}:   {"manylinux_2_17_x86_64", "musllinux_1_1_x86_64"},
	{"linux", "arm64"}:   {"manylinux_2_17_aarch64", "musllinux_1_1_aarch64"},
	{"darwin", "amd64"}:  {"macosx_12_0_x86_64"},
	{"darwin", "arm64"}:  {"macosx_12_0_arm64"},
	{"windows", "amd64"}: {"win_amd64"},
	{"windows", "arm64"}: {"win_arm64"},
}

const (
	anyPython = "py3-none-"
	metadata  = `Metadata-Version: 2.4
Name: invcheck
Version: %s
Summary: Check Ansible inventories and everything that names a group
License-Expression: Apache-2.0
License-File: LICENSE
`
)

// zipEpoch is the earliest time that a ZIP file can hold. With it, the same binary always gives the same wheel.
var zipEpoch = time.Date(1980, time.January, 1, 0, 0, 0, 0, time.UTC)

type wheel struct {
	platform
	version         string
	binary, licence []byte
}

type member struct {
	name    string
	mode    fs.FileMode
	content []byte
}

// pack returns the wheel's file name and content, in Python's binary distribution format.
func (w wheel) pack() (name string, content []byte, err error) {
	tags := platformTags[w.platform]
	if tags == nil {
		return "", nil, fmt.Errorf("no wheel is made for %s/%s", w.os, w.arch)
	}
	stem, script := "invcheck-"+w.version, "invcheck"
	if w.os == "windows" {
		script += ".exe"
	}
	description := []byte("Wheel-Version: 1.0\nGenerator: makewheel\nRoot-Is-Purelib: false\n")
	for _, tag := range tags {
		description = fmt.Appendf(description, "Tag: %s%s\n", anyPython, tag)
	}
	info := stem + ".dist-info/"
	content, err = archive(withRecord(info+"RECORD", []member{
		{stem + ".data/scripts/" + script, 0o755, w.binary},
		{info + "licenses/LICENSE", 0o644, w.licence},
		{info + "METADATA", 0o644, fmt.Appendf(nil, metadata, w.version)},
		{info + "WHEEL", 0o644, description},
	}))
	return stem + "-" + anyPython + strings.Join(tags, ".") + ".whl", content, err
}

func withRecord(name string, members []member) []member {
	var record []byte
	for _, m := range members {
		sum := sha256.Sum256(m.content)
		digest := base64.RawURLEncoding.EncodeToString(sum[:])
		record = fmt.Appendf(record, "%s,sha256=%s,%d\n", m.name, digest, len(m.content))
	}
	return append(members, member{name, 0o644, fmt.Appendf(record, "%s,,\n", name)})
}

func archive(members []member) ([]byte, error) {
	var content bytes.Buffer
	out := zip.NewWriter(&content)
	for _, m := range members {
		header := &zip.FileHeader{Name: m.name, Method: zip.Deflate, Modified: zipEpoch}
		header.SetMode(m.mode)
		file, err := out.CreateHeader(header)
		if err != nil {
			return nil, err
		}
		if _, err := file.Write(m.content); err != nil {
			return nil, err
		}
	}
	err := out.Close()
	return content.Bytes(), err
}

var (
	semanticVersion = regexp.MustCompile(`^v?(\d+\.\d+\.\d+)(.*)$`)
	preRelease      = regexp.MustCompile(`^-(?:(a)lpha|(b)eta|(rc))\.?(\d+)$`)
	versionWord     = regexp.MustCompile(`[a-z0-9]+`)
)

// pythonVersion converts a Go version to the form that pip accepts. A version that is not a release keeps its commit as
// a local label.
func pythonVersion(version string) string {
	parts := semanticVersion.FindStringSubmatch(version)
	if parts == nil {
		return "0.0.0.dev0"
	}
	number, rest := parts[1], strings.ToLower(parts[2])
	if rest == "" || preRelease.MatchString(rest) {
		return number + preRelease.ReplaceAllString(rest, "$1$2$3$4")
	}
	return number + ".dev0+" + strings.Join(versionWord.FindAllString(rest, -1), ".")
}
