package servers

import (
	"os"
	"strings"
)

// sharedVariable tells test processes of servers that were started once for all of them.
const sharedVariable = "SECKILL_TEST_SERVERS"

// SharedEnv is the environment variable that lets a child process find the stack with Shared.
func (s *Stack) SharedEnv() string {
	fields := []string{s.Password, s.RedisAddr, s.AMQPAddr, s.ManagementAddr, s.MySQLAddr}
	return sharedVariable + "=" + strings.Join(fields, ",")
}

// Shared returns the stack that a parent process has started, or nil. It has addresses, and no processes to stop.
func Shared() *Stack {
	fields := strings.Split(os.Getenv(sharedVariable), ",")
	if len(fields) != 5 {
		return nil
	}
	return &Stack{
		Config:    Config{Password: fields[0]},
		RedisAddr: fields[1], AMQPAddr: fields[2], ManagementAddr: fields[3], MySQLAddr: fields[4],
	}
}
