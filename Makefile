.PHONY: build test lint

build:
	go build -trimpath -o bin/invcheck ./cmd/invcheck

test:
	go test ./...

lint:
	go vet ./...
	golangci-lint run
