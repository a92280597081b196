package doctor

import "slices"

// A Level says how much a finding matters.
type Level string

// The levels.
const (
	Fine Level = "ok"
	// Unchecked is what a server would not tell.
	Unchecked Level = "unchecked"
	// Warning leaves the promises standing, with less to spare.
	Warning Level = "warning"
	// Danger can break a promise, or keeps the service from running.
	Danger Level = "danger"
)

// A Finding is the result of one check. All but those that are Fine have a Fix.
type Finding struct {
	Subject string `json:"subject"`
	Check   string `json:"check"`
	Level   Level  `json:"level"`
	Found   string `json:"found"`
	Fix     string `json:"fix,omitempty"`
}

// A Report is OK if it has no Danger.
type Report struct {
	OK       bool      `json:"ok"`
	Findings []Finding `json:"findings"`
}

// A chart gathers what is learnt of one subject.
type chart struct {
	subject  string
	findings []Finding
	// clock is nil if it could not be read.
	clock *clock
}

func (c *chart) note(level Level, check, found, fix string) {
	c.findings = append(c.findings, Finding{Subject: c.subject, Check: check, Level: level, Found: found, Fix: fix})
}

func (c *chart) expect(fine bool, otherwise Level, check, found, fix string) {
	if fine {
		c.note(Fine, check, found, "")
	} else {
		c.note(otherwise, check, found, fix)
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

func (c *chart) apply(settings map[string]string, rules ...rule) {
	for _, r := range rules {
		if value, told := settings[r.name]; told {
			c.expect(slices.Contains(r.good, value), r.level, r.name, value, r.fix)
		} else {
			c.note(Unchecked, r.name, "the server does not tell", "See in its settings, or ask its provider, that this is "+r.good[0]+".")
		}
	}
}
