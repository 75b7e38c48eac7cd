package launch

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"syscall"

	"golang.org/x/sys/unix"
)

// forwarded holds the signals that users and schedulers send to end a job or to warn it.
var forwarded = []os.Signal{
	syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM,
	syscall.SIGUSR1, syscall.SIGUSR2, syscall.SIGALRM, syscall.SIGXCPU,
}

// catchSignals keeps collect alive until release is called, so that it can seal what the target leaves.
func catchSignals(toggle syscall.Signal) (signals <-chan os.Signal, release func()) {
	caught := make(chan os.Signal, len(forwarded))
	for _, s := range forwarded {
		if !signal.Ignored(s) { // under nohup, the target must inherit the ignoring
			signal.Notify(caught, s)
		}
	}
	if toggle != 0 {
		signal.Notify(caught, toggle)
	}
	return caught, func() { signal.Stop(caught) }
}

// ending is how the target ended.
type ending struct {
	status int            // as a shell reports it
	signal syscall.Signal // that killed it, or 0
	// open is set if further ranks may yet join the experiment.
	open bool
}

// execute runs the plan to its end, passing signals on. It fails only if the target did not start.
// The target stays in collect's process group, so that job control and the terminal work as without collect.
func execute(p plan, variables []string, signals <-chan os.Signal) (ending, error) {
	command := &exec.Cmd{
		Path: p.path, Args: p.command, Env: append(os.Environ(), variables...),
		Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr,
	}
	if p.rank != nil && p.toggle != 0 {
		// Launchers signal a rank's whole process group, where the target would get the toggle twice.
		command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
		runtime.LockOSThread() // Pdeathsig is sent when this thread ends
		defer runtime.UnlockOSThread()
	}
	if err := command.Start(); err != nil {
		return ending{}, startError(p.command[0], err)
	}
	ended := make(chan struct{})
	go func() {
		_ = command.Wait() // the state says all that the error would
		close(ended)
	}()
	for {
		select {
		case s := <-signals:
			if s == p.toggle {
				passToggle(p, command.Process, p.toggle)
			} else if !typedAtTerminal(s) {
				_ = command.Process.Signal(s) // fails only if the target has just ended
			}
		case <-ended:
			status := command.ProcessState.Sys().(syscall.WaitStatus)
			if status.Signaled() {
				return ending{status: 128 + int(status.Signal()), signal: status.Signal()}, nil
			}
			return ending{status: status.ExitStatus()}, nil
		}
	}
}

func startError(name string, err error) error {
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return Errorf(StatusNotFound, "cannot run %s: the interpreter that it names does not exist (or its #! line ends in a carriage return)", name)
	case errors.Is(err, syscall.ENOEXEC):
		return Errorf(StatusNotExecutable, "cannot run %s: it is neither a program nor a script that starts with #!", name)
	}
	return Errorf(StatusNotExecutable, "cannot run %s: %w", name, cause(err))
}

// typedAtTerminal reports whether a signal presumably came from the keyboard, and so reached the target too.
// Launchers take a second Ctrl-C as an order to quit without cleaning up. Go does not reveal a signal's
// sender, so being the terminal's foreground job stands in for it.
func typedAtTerminal(s os.Signal) bool {
	if s != syscall.SIGINT && s != syscall.SIGQUIT {
		return false
	}
	terminal, err := os.Open("/dev/tty")
	if err != nil {
		return false
	}
	defer func() { _ = terminal.Close() }()
	foreground, err := unix.IoctlGetUint32(int(terminal.Fd()), unix.TIOCGPGRP)
	return err == nil && int(foreground) == syscall.Getpgrp()
}
