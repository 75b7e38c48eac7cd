package e2e

import (
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/waitall/waitall/internal/testing/testenv"
)

// slurmConfiguration is one node. Nothing outside its network namespace can reach it, so it needs no authentication.
const slurmConfiguration = `ClusterName=test
SlurmctldHost=%[1]s(127.0.0.1)
AuthType=auth/none
CredType=cred/none
SlurmUser=root
StateSaveLocation=%[2]s
SlurmdSpoolDir=%[2]s
SlurmctldPidFile=%[2]s/slurmctld.pid
SlurmdPidFile=%[2]s/slurmd.pid
ProctrackType=proctrack/pgid
SlurmdParameters=config_overrides
MpiDefault=pmi2
MailProg=/bin/true
NodeName=node NodeHostname=%[1]s NodeAddr=127.0.0.1 CPUs=8
PartitionName=all Nodes=node Default=YES
`

// startSlurm starts a cluster, and returns the words that run a command where it can be used.
func startSlurm(t *testing.T) (inside string) {
	t.Helper()
	ip, controller, daemon := testenv.Program(t, "ip"), testenv.Program(t, "/usr/sbin/slurmctld"), testenv.Program(t, "/usr/sbin/slurmd")
	testenv.Program(t, "srun")
	space, dir := "waitall-"+strings.ToLower(rand.Text()[:8]), t.TempDir()
	if exec.Command(ip, "netns", "add", space).Run() != nil {
		testenv.Missing(t, "the right to create network namespaces")
	}
	t.Cleanup(func() { _ = exec.Command(ip, "netns", "delete", space).Run() })
	command{args: []string{ip, "-n", space, "link", "set", "lo", "up"}}.run(t)
	// Slurm resolves no name on a host whose only address is 127.0.0.1.
	command{args: []string{ip, "-n", space, "address", "add", "127.0.0.2/8", "dev", "lo"}}.run(t)
	for name, text := range map[string]string{
		"slurm.conf":  fmt.Sprintf(slurmConfiguration, "localhost", dir),
		"cgroup.conf": "CgroupPlugin=cgroup/v1\n", // the other needs systemd
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	inside = fmt.Sprintf("%s netns exec %s unshare --uts sh -c 'hostname localhost; exec \"$@\"' - env SLURM_CONF=%s/slurm.conf ", ip, space, dir)
	for _, line := range []string{controller + " -D", daemon + " -D -N node"} {
		cmd := command{args: []string{"sh", "-c", "exec " + inside + line}, dir: dir}.prepare(t.Context())
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = cmd.Wait() }) // the test's end has signalled it
	}
	return inside
}

func TestSlurm(t *testing.T) {
	site, inside := newLaunchSite(t, debianMPICH), startSlurm(t)
	site.env = append(site.env, "TOOL="+debianMPICH.compile(t, "other_tool.c", "-shared", "-fPIC"))
	for name, line := range map[string]string{
		"none":          `$COLLECT -o none.er srun -J test --export=NONE -n 2 $APP`,
		"each":          `srun -n 2 $COLLECT -o each.er $APP`,
		"tool-all":      `$COLLECT -o tool-all.er srun -n2 --export=ALL,LD_PRELOAD=$TOOL $APP`,
		"tool-alone":    `$COLLECT -o tool-alone.er timeout 200 srun -n2 --export LD_PRELOAD=$TOOL $APP`,
		"tool-variable": `env SLURM_EXPORT_ENV=ALL,LD_PRELOAD=$TOOL $COLLECT -o tool-variable.er srun -n2 $APP`,
		"tool-script":   `$COLLECT -o tool-script.er sh -c 'srun -n2 --export=ALL,LD_PRELOAD=$TOOL $APP'`,
	} {
		t.Run(name, func(t *testing.T) {
			output := site.shell(inside + line).run(t).stdout
			if strings.HasPrefix(name, "tool") && strings.Count(output, "through PMPI") != 2 {
				t.Errorf("the tool printed %q", output)
			}
			site.holds(t, name+".er", 1, 2)
		})
	}
	checkFailingRanks(t, site, inside+"srun -n 2")
}
