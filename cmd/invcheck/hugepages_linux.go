package main

import "syscall"

// askForHugePages marks memory for huge pages, which most Linux systems use only on request.
func askForHugePages(memory []byte) {
	_ = syscall.Madvise(memory, syscall.MADV_HUGEPAGE) // It is only advice.
}
