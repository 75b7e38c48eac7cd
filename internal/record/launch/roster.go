package launch

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"go.uber.org/zap"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/record/handoff"
)

// Ranks that each run collect share an experiment through its roster: a folder in it, named after the launch,
// where each signs in and out. It needs only renames and exclusive creation, which shared file systems have,
// and no rank waits for another's target.
const (
	joinedFolder = handoff.JoinedFolder
	endedFolder  = "ended"
	failureFile  = "failure" // how the first rank to fail ended
	sealerFile   = "sealer"
)

// patience is how long the ranks of one launch are taken to be apart at most.
const patience = 2 * time.Second

func (r *rank) roster(path string, names ...string) string {
	return filepath.Join(path, handoff.RosterPrefix+r.Job, filepath.Join(names...))
}

// join returns the launch's experiment, and whether this rank created it. A rank signs a roster once only,
// so a second collect in the same launch gets an experiment of its own.
func (r *rank) join(d destination, create func(path string) error) (path string, created bool, err error) {
	for {
		numbers := []int{0}
		if d.name == "" {
			numbers = append(numbers, d.numbersInUse()...)
		}
		path = filepath.Join(d.directory, d.nameFor(numbers[len(numbers)-1]+1))
		_, err := os.Lstat(path)
		taken := err == nil
		for _, number := range numbers {
			existing := filepath.Join(d.directory, d.nameFor(number))
			if r.signIn(existing) == nil {
				return existing, false, nil
			}
		}
		if taken && d.name != "" {
			return "", false, nameTaken(path)
		}
		if !taken {
			if err = r.found(path, create); err == nil {
				return path, true, nil
			} else if !errors.Is(err, fs.ErrExist) {
				return "", false, d.unusable(err)
			}
		} else if err := r.signIn(path); err == nil {
			return path, false, nil
		} else if _, err := os.ReadDir(d.directory); err != nil {
			return "", false, d.unusable(err)
		}
	}
}

func (r *rank) signIn(path string) error {
	return createOnce(r.roster(path, joinedFolder, strconv.Itoa(r.Number)), "")
}

// found makes the experiment appear at once, roster and all. If path is taken, the error is fs.ErrExist.
func (r *rank) found(path string, create func(path string) error) error {
	draft := filepath.Join(filepath.Dir(path), ".waitall-"+rand.Text())
	if err := create(draft); err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(draft) }() // gone already, if all went well
	err := errors.Join(os.MkdirAll(r.roster(draft, joinedFolder), 0o777), os.MkdirAll(r.roster(draft, endedFolder), 0o777), r.signIn(draft))
	if err != nil {
		return err
	}
	return os.Rename(draft, path)
}

// leave signs out. The last rank to do so concludes the run.
func (r *rank) leave(path string, end ending, conclude func(ending), log *zap.SugaredLogger) {
	if end.status != 0 && createOnce(r.roster(path, failureFile), fmt.Sprint(end.status, int(end.signal))) == nil {
		// The launcher may now kill the ranks before the last one can speak.
		log.Warnf("rank %d ended with status %d; what was recorded is in %s", r.Number, end.status, path)
	}
	if err := createOnce(r.roster(path, endedFolder, strconv.Itoa(r.Number)), ""); err != nil {
		log.Warnf("%s is left unsealed: %v", path, err)
		return
	}
	joined, last := r.allEnded(path)
	end = ending{open: last && len(joined) < r.Size && !finalized(path)}
	// Without MPI, nothing tells a rank that is slow to start from one that runs without collect.
	for deadline := time.Now().Add(patience); end.open && last && time.Now().Before(deadline); {
		time.Sleep(patience / 100)
		joined, last = r.allEnded(path)
		end.open = len(joined) < r.Size
	}
	if !last || createOnce(r.roster(path, fmt.Sprint(sealerFile, len(joined))), "") != nil {
		return
	}
	if text, err := os.ReadFile(r.roster(path, failureFile)); err == nil {
		_, _ = fmt.Sscan(string(text), &end.status, &end.signal) // written whole before its rank signed out
	}
	conclude(end)
	if end.open {
		return // a latecomer concludes it again
	}
	// It goes all at once: in a half-empty roster, a rank could sign in again or take itself for the last.
	closed := r.roster(path) + ".closed"
	if err := errors.Join(os.Rename(r.roster(path), closed), os.RemoveAll(closed)); err != nil {
		log.Debug(err)
	}
}

// allEnded returns the ranks that have signed in, and whether all have signed out. The roster is gone
// if another rank has found itself the last.
func (r *rank) allEnded(path string) (joined []int, all bool) {
	ended, _ := os.ReadDir(r.roster(path, endedFolder))
	joined = handoff.Joined(path)
	return joined, len(ended) > 0 && len(ended) == len(joined)
}

// finalized reports whether a rank has left MPI_Finalize, by when every rank of its job has started.
func finalized(path string) bool {
	e, err := experiment.Open(path)
	return err == nil && slices.ContainsFunc(e.Processes, func(p *experiment.Process) bool { return p.Finalized })
}

// createOnce writes a file that must not exist yet.
func createOnce(path, text string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}
