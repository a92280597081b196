package doctor

import (
	"errors"
	"net"
	"syscall"
)

// malformed never quotes the parser, whose errors quote the password.
func (c *chart) malformed(setting, form string) {
	c.note(Danger, "connection", setting+" is not valid", "Write it as "+form+".")
}

func (c *chart) unreachable(setting string, err error) {
	c.note(Danger, "connection", withoutAddress(err), "See that the server runs, and that the address, user, password and permissions of "+setting+" are right.")
}

// withoutAddress leaves out what was dialled: in a mistyped URL, part of the password can pass for the address.
func withoutAddress(err error) string {
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return errno.Error()
	}
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return "the host's name cannot be resolved"
	}
	if failure, ok := errors.AsType[net.Error](err); ok && failure.Timeout() {
		return "no answer in time"
	}
	if failure, ok := errors.AsType[*net.OpError](err); ok && failure.Op == "dial" {
		return "the address cannot be dialled"
	}
	return err.Error()
}
