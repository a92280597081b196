package doctor

import "slices"

// A checklist collects the findings about one subject, such as a server.
type checklist struct {
	subject  string
	findings []Finding
	// clock is nil if it could not be read.
	clock *clockReading
}

func (c *checklist) add(level Level, check, found, fix string) {
	c.findings = append(c.findings, Finding{Subject: c.subject, Check: check, Level: level, Found: found, Fix: fix})
}

// expect adds a finding that is Fine if the condition holds, and otherwise has the given level and fix.
func (c *checklist) expect(fine bool, otherwise Level, check, found, fix string) {
	if fine {
		c.add(Fine, check, found, "")
	} else {
		c.add(otherwise, check, found, fix)
	}
}

// A rule is what one of a server's settings should be.
type rule struct {
	name string
	good []string
	// level and fix apply to any other value.
	level Level
	fix   string
}

func (c *checklist) applyRules(settings map[string]string, rules ...rule) {
	for _, r := range rules {
		if value, known := settings[r.name]; known {
			c.expect(slices.Contains(r.good, value), r.level, r.name, value, r.fix)
		} else {
			c.add(Unchecked, r.name, "the server does not tell",
				"See in its settings, or ask its provider, that this is "+r.good[0]+".")
		}
	}
}
