package doctor

// A Level says how much a finding matters.
type Level string

// The levels.
const (
	Fine Level = "ok"
	// Unchecked means that the server did not give the information.
	Unchecked Level = "unchecked"
	// Warning means that the promises hold, but with a smaller safety margin.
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
