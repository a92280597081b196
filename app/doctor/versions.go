package doctor

import (
	"fmt"
	"slices"
)

// A release is a version's major, minor and patch numbers.
type release [3]int

func (r release) before(other release) bool { return slices.Compare(r[:], other[:]) < 0 }

// A product is a kind of server, with the releases that seckill works on.
type product struct {
	name string
	// Releases before required lack a feature. Releases before tested have it, but seckill was never tested on them.
	required, tested release
	// shortcoming completes the sentence "releases as old as this ...".
	shortcoming string
}

var (
	redisProduct = product{
		name: "Redis", required: release{7}, tested: release{7},
		shortcoming: "cannot refuse a whole script when memory is full",
	}
	// Valkey's first release has all that is needed.
	valkeyProduct   = product{name: "Valkey", tested: release{9}}
	rabbitMQProduct = product{
		name: "RabbitMQ", required: release{3, 10}, tested: release{3, 10},
		shortcoming: "have no message TTL or safe dead-lettering in quorum queues",
	}
	mySQLProduct = product{
		name: "MySQL", required: release{8, 0, 16}, tested: release{9},
		shortcoming: "ignore the CHECK that refuses overselling",
	}
	mariaDBProduct = product{
		name: "MariaDB", required: release{10, 6}, tested: release{10, 11},
		shortcoming: "have no SKIP LOCKED",
	}
)

func (c *checklist) judgeVersion(p product, version string) {
	var running release
	parsed, _ := fmt.Sscanf(version, "%d.%d.%d", &running[0], &running[1], &running[2])
	found := p.name + " " + version
	upgrade := fmt.Sprintf("Upgrade to %s %d.%d or later", p.name, p.tested[0], p.tested[1])
	switch {
	case parsed < 2:
		c.add(Unchecked, "version", fmt.Sprintf("the server calls it %q", version), upgrade+", if it is older.")
	case running.before(p.required):
		c.add(Danger, "version", found, upgrade+": releases as old as this "+p.shortcoming+".")
	case running.before(p.tested):
		c.add(Warning, "version", found, upgrade+": seckill has not been tested on this release.")
	default:
		c.add(Fine, "version", found, "")
	}
}
