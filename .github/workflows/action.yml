name: Try the action
on: [push, pull_request]
permissions:
  contents: read

jobs:
  action:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - name: Write a small project
        run: |
          mkdir -p example/inventory
          printf '[web]\nweb1\n' >example/inventory/hosts.ini
          printf -- '- hosts: web\n' >example/site.yml
      - uses: ./
        with:
          paths: |
            example/inventory
            example/site.yml
          format: sarif
          output: invcheck.sarif
          severity: note
          fail-on: warning
