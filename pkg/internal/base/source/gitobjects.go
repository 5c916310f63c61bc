package source

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strconv"
	"strings"
	"sync"
)

// objects holds the two git processes that serve a repository's files: one for content and one for sizes.
type objects struct {
	mu              sync.Mutex
	contents, sizes gitProcess
	closed          bool
}

// errEnded is returned by reads after git has exited, as it does when a partial clone cannot fetch.
var errEnded = errors.New("git cat-file has ended")

// blob returns the content of a file as git stores it.
func (r *repository) blob(id string) ([]byte, error) {
	r.objects.mu.Lock()
	defer r.objects.mu.Unlock()
	size, err := r.ask(&r.objects.contents, "--batch", id)
	if err != nil {
		return nil, err
	}
	data := make([]byte, size+int64(len("\n")))
	_, err = io.ReadFull(r.objects.contents.answers, data)
	return data[:size], err
}

// size returns the length of the content that blob returns. It is 0 if git fails; blob then returns the error.
func (r *repository) size(id string) int64 {
	r.objects.mu.Lock()
	defer r.objects.mu.Unlock()
	size, _ := r.ask(&r.objects.sizes, "--batch-check", id)
	return size
}

// converted returns a file as git would check it out at path. That runs the path's filter, if it has one.
func (r *repository) converted(id, path string) ([]byte, error) {
	return r.feed("", "cat-file", "--filters", "--path="+Rel(r.top, path), id)
}

// prefetch makes a partial clone fetch its missing objects in one request, by asking git to pack them.
func (r *repository) prefetch(ids []string) {
	cmd := r.command("pack-objects", "--stdout", "--quiet", "--window=0", "--compression=0")
	cmd.Stdin = strings.NewReader(strings.Join(ids, "\n") + "\n")
	_ = cmd.Run() // A failure shows in the read that needs the object.
}

// ask requests an object, and returns the size that the answer starts with.
func (r *repository) ask(c *gitProcess, mode, id string) (int64, error) {
	if r.objects.closed {
		return 0, fs.ErrClosed
	}
	if c.ended {
		return 0, errEnded
	}
	if c.cmd == nil {
		if err := c.start(r.command("cat-file", mode)); err != nil {
			c.ended = true
			return 0, err
		}
	}
	_, _ = fmt.Fprintln(c.requests, id) // If git has ended, no answer comes.
	header, err := c.answers.ReadString('\n')
	if err != nil {
		c.stop()
		stderr := strings.TrimSpace(c.stderr.String())
		last := strings.TrimPrefix(stderr[strings.LastIndexByte(stderr, '\n')+1:], "fatal: ")
		return 0, errors.New("git cat-file: " + cmp.Or(last, err.Error()))
	}
	size, err := strconv.ParseInt(strings.TrimSpace(strings.TrimPrefix(header, id+" blob")), 10, 64)
	if err != nil {
		return 0, fmt.Errorf("this clone lacks object %s", id)
	}
	return size, nil
}

func (r *repository) close() {
	r.objects.mu.Lock()
	defer r.objects.mu.Unlock()
	r.objects.contents.stop()
	r.objects.sizes.stop()
	r.objects.closed = true
}
