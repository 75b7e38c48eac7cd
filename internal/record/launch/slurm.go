package launch

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// throughSlurm adds the collector to srun's export lists. Without one, srun exports all.
func (f *forwarding) throughSlurm() {
	inherited := ""
	for _, name := range []string{"SLURM_EXPORT_ENV", "SRUN_EXPORT_ENV"} {
		if list := os.Getenv(name); list != "" {
			inherited = f.slurmExports(list)
			f.set(name, inherited)
		}
	}
	at := launcherIndex(f.command)
	if at < 0 || filepath.Base(f.command[at]) != "srun" {
		return
	}
	f.listsPreload = at == 0
	for _, arguments := range splitPrograms(f.command[at+1:]) {
		list := inherited
		for i := 0; i < len(arguments) && strings.HasPrefix(arguments[i], "-") && arguments[i] != "--"; i++ {
			option, value, joined := strings.Cut(arguments[i], "=")
			follows := i+1 < len(arguments) && srunValueFollows(arguments[i], arguments[i+1])
			if follows {
				i++
				value = arguments[i]
			}
			if len(option) < len("--exp") || !strings.HasPrefix("--export", option) {
				continue
			}
			if list = f.slurmExports(value); follows {
				arguments[i] = list
			} else if joined {
				arguments[i] = option + "=" + list
			}
		}
		f.listsPreload = f.listsPreload && strings.Contains(","+list, ",LD_PRELOAD=")
	}
}

// The options of srun whose value, if they have one, is never the next argument.
const (
	srunShortFlags    = "EHOQVXZhlsuv"
	srunShortOptional = "IKk"
)

var srunLongFlags = strings.Fields(`bcast compress contiguous disable-status exact exclusive external-launcher help hold
	immediate interactive kill-on-bad-exit label multi-prog nice no-allocate no-kill overcommit overlap oversubscribe
	preserve-env propagate pty quiet quit-on-interrupt reboot resv-ports send-libs spread-job stepmgr test-only
	unbuffered usage use-min-nodes verbose version x11`)

// srunValueFollows reports whether an option takes the next argument for its value. As getopt does, srun
// accepts a long option's first letters, and short options run together.
func srunValueFollows(option, next string) bool {
	if name, long := strings.CutPrefix(option, "--"); long {
		isFlag := slices.ContainsFunc(srunLongFlags, func(flag string) bool { return strings.HasPrefix(flag, name) })
		return !isFlag && !strings.Contains(name, "=") && !strings.HasPrefix(next, "--")
	}
	rest := strings.TrimLeft(option[1:], srunShortFlags)
	return len(rest) == 1 && !strings.Contains(srunShortOptional, rest)
}

// slurmExports returns an export list that passes on our variables, and any library that it preloaded before.
func (f *forwarding) slurmExports(list string) string {
	items := slices.DeleteFunc(strings.Split(list, ","), func(item string) bool {
		return strings.EqualFold(item, "NONE") || strings.EqualFold(item, "NIL")
	})
	missing := slices.Clone(f.names)
	for i, item := range items {
		if libraries, ok := strings.CutPrefix(item, "LD_PRELOAD="); ok {
			items[i] = "LD_PRELOAD=" + preloadList(f.preload, libraries)
			missing = slices.DeleteFunc(missing, func(name string) bool { return name == "LD_PRELOAD" })
		} else if strings.EqualFold(item, "ALL") {
			missing = nil
		}
	}
	return strings.Join(append(items, missing...), ",")
}
