package doctor

import (
	"errors"
	"net"
	"syscall"
)

// addMalformed leaves out the parser's error, which may quote the password.
func (c *checklist) addMalformed(setting, form string) {
	c.add(Danger, "connection", setting+" is not valid", "Write it as "+form+".")
}

func (c *checklist) addUnreachable(setting string, err error) {
	c.add(Danger, "connection", withoutAddress(err),
		"See that the server runs, and that the address, user, password and permissions of "+setting+" are right.")
}

// withoutAddress describes an error without the address that was dialled.
// In a mistyped URL, part of the password can be read as the address.
func withoutAddress(err error) string {
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return errno.Error()
	}
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return "the host's name cannot be resolved"
	}
	if failure, ok := errors.AsType[net.Error](err); ok && failure.Timeout() {
		return "no response in time"
	}
	if failure, ok := errors.AsType[*net.OpError](err); ok && failure.Op == "dial" {
		return "the address cannot be dialled"
	}
	return err.Error()
}
