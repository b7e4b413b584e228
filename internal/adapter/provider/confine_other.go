//go:build !linux

package provider

import "os/exec"

// confine adds nothing here: the command's context kills the provider, and only Linux can tie its life to this program's.
func confine(*exec.Cmd) {}
