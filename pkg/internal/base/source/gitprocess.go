package source

import (
	"bufio"
	"bytes"
	"io"
	"os/exec"
)

// gitProcess is a git command that answers one request after another. The zero value has not been started.
type gitProcess struct {
	cmd      *exec.Cmd
	requests io.WriteCloser
	answers  *bufio.Reader
	stderr   bytes.Buffer
	ended    bool
}

func (p *gitProcess) start(cmd *exec.Cmd) (err error) {
	p.cmd, cmd.Stderr = cmd, &p.stderr
	cmd.Env = append(cmd.Env, "GIT_FLUSH=1") // With the user's GIT_FLUSH=0, no answer would come.
	if p.requests, err = cmd.StdinPipe(); err != nil {
		return err
	}
	answers, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	p.answers = bufio.NewReader(answers)
	return cmd.Start()
}

func (p *gitProcess) stop() {
	if p.cmd != nil && !p.ended {
		p.ended = true
		p.requests.Close()
		_ = p.cmd.Wait() // The read that failed has reported the error.
	}
}
