package doctor

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOldVersionsAreADangerAndUntestedOnesAWarning(t *testing.T) {
	for p, versions := range map[product]map[string]Level{
		redisProduct:    {"6.2.14": Danger, "7.0.0": Fine, "10.0.1": Fine, "": Unchecked},
		valkeyProduct:   {"7.2.5": Warning, "9.0.0": Fine},
		rabbitMQProduct: {"3.9.29": Danger, "3.10.0": Fine, "4.3.0+rc.1": Fine},
		mySQLProduct:    {"5.7.44-log": Danger, "8.0.15": Danger, "8.0.16": Warning, "8.4.3-3": Warning, "9.0.1": Fine},
		mariaDBProduct:  {"10.5.27-MariaDB": Danger, "10.6.20-MariaDB": Warning, "11.4.5-MariaDB-log": Fine},
	} {
		for version, want := range versions {
			var c checklist
			c.judgeVersion(p, version)
			assert.Equal(t, want, c.findings[0].Level, "%s %s", p.name, version)
		}
	}
}
