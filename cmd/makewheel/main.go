// Command makewheel wraps finished invcheck binaries in Python wheels, so that pip can install them.
// A wheel holds the binary as its one script, and no Python code.
package main

import (
	"cmp"
	"debug/buildinfo"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
)

func main() {
	version := flag.String("version", "", "the release's `number`; by default what Go recorded in the binary")
	dir := flag.String("dir", "dist", "the `folder` to write to")
	licence := flag.String("licence", "LICENSE", "the `file` with the licence")
	flag.Parse()
	log.SetFlags(0)
	if flag.NArg() != 1 {
		log.Fatal("usage: makewheel [flags] BINARY")
	}
	path, err := wrap(flag.Arg(0), *licence, *version, *dir)
	if err != nil {
		log.Fatal("makewheel: ", err)
	}
	fmt.Println(path)
}

// wrap writes the wheel of a binary into dir and returns its path. It reads the platform from the binary.
func wrap(binary, licence, version, dir string) (string, error) {
	info, err := buildinfo.ReadFile(binary)
	if err != nil {
		return "", err
	}
	built := map[string]string{}
	for _, setting := range info.Settings {
		built[setting.Key] = setting.Value
	}
	if built["GOOS"] == "linux" && built["CGO_ENABLED"] != "0" {
		return "", fmt.Errorf("%s may need this machine's C library; build it with CGO_ENABLED=0", binary)
	}
	w := wheel{
		version:  pythonVersion(cmp.Or(version, info.Main.Version)),
		platform: platform{built["GOOS"], built["GOARCH"]},
	}
	if w.binary, err = os.ReadFile(binary); err != nil {
		return "", err
	}
	if w.licence, err = os.ReadFile(licence); err != nil {
		return "", err
	}
	name, content, err := w.pack()
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return "", err
	}
	path := filepath.Join(dir, name)
	return path, os.WriteFile(path, content, 0o666)
}
