package provider

import (
	"os"
	"os/exec"
	"syscall"
)

// confine has the provider die together with whatever it starts, and also if this program is killed.
func confine(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	// Lambda refuses to start a process that asks for this signal. It ends all of a function's processes itself.
	if os.Getenv("LAMBDA_TASK_ROOT") == "" {
		cmd.SysProcAttr.Pdeathsig = syscall.SIGKILL
	}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
