# Try it with: goreleaser release --snapshot --clean
version: 2
project_name: invcheck

builds:
  - main: ./cmd/invcheck
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X github.com/invcheck/invcheck/pkg/cli.releaseVersion={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"
    hooks:
      post: go run ./cmd/makewheel -version "{{ .Version }}" "{{ .Path }}"

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files: [LICENSE, README*, CHANGELOG.md, docs/*]

checksum:
  name_template: checksums.txt
  extra_files:
    - glob: dist/*.whl

release:
  extra_files:
    - glob: dist/*.whl
